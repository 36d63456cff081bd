"""Every reader on files that were saved otherwise, damaged, made too large or made to lead outside."""

import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest

from annotators.core import limits
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains import all_domains
from benchmarks.readers import bombs, fuzzing
from benchmarks.readers.saving import GOOD, WAYS, outcome, verdict
from benchmarks.readers.specimens import blank, is_text, put, specimens
from review.benchmark.protocols import all_protocols
from review.datasets.files import ReadRequest, convert, formats_of
from tests.formats.making import contents


def test_every_format_and_protocol_has_a_specimen():
    formats = {f"{key} {known.key}" for key in all_domains() for known in formats_of(key) if known.read}
    assert formats | {f"score {key}" for key in all_protocols()} <= set(specimens())


def test_files_read_alike_however_they_were_saved(tmp_path):
    """These ways hold most of the others, which `benchmarks.readers.saving` tries one by one."""
    verdicts = {}
    for name, specimen in specimens().items():
        clean = outcome(specimen, specimen.files, tmp_path / name)
        assert clean.value, name
        for way in ("all of Windows", "all of macOS", "Windows-1252"):
            verdicts[name, way] = verdict(specimen, WAYS[way], clean, tmp_path / name / way)
    assert {key: said for key, said in verdicts.items() if said not in GOOD} == {}


@pytest.mark.parametrize("way", ["zip with bzip2", "zip with LZMA"])
def test_rare_packings_are_read_and_their_checksums_count(way, tmp_path):
    specimen = specimens()["boxes hocr"]
    clean = outcome(specimen, specimen.files, tmp_path)
    assert verdict(specimen, WAYS[way], clean, tmp_path) == "same"
    data = bytearray((tmp_path / "set.zip").read_bytes())
    data[data.index(b"PK\1\2") + 16] ^= 1
    (tmp_path / "set.zip").write_bytes(data)
    with suppress(InputError):
        specimen.read(tmp_path / "set.zip", report := Report())
    assert "checksum is wrong" in str(report.findings)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("boxes icdar 2013", '"\n', '",,\n'),
        ("boxes coco", '"id": 1,', '"id": 1.0,'),
        ("score grec", "Tür", "Tu\u0308r"),
        ("series", "t/für", "T/FU\u0308R"),
    ],
)
def test_another_spelling_means_the_same(name, old, new, tmp_path):
    specimen = specimens()[name]
    files = {file: data.replace(old.encode(), new.encode()) for file, data in specimen.files.items()}
    assert files != specimen.files
    assert outcome(specimen, files, tmp_path / "a") == outcome(specimen, specimen.files, tmp_path / "b")


@pytest.mark.parametrize("name", ["tags", "members", "labels", "guideline"])
def test_an_office_file_under_the_name_of_a_text_is_refused(name, tmp_path):
    for data in (rb"{\rtf1\ansi door\par}", b"PK\3\4\x14"):
        found = outcome(specimens()[name], {"a.txt": data}, tmp_path)
        assert found.said == ["This is an office program's own format. Save it as CSV or plain text."]


def test_a_damaged_file_raises_nothing_but_an_input_error(tmp_path):
    noticed = [
        fuzzing.attempt(name, f"suite {seed}", tmp_path / name / str(seed))
        for name in specimens()
        for seed in range(2)
    ]
    assert set(noticed) == {False, True}


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's")
def test_what_is_beyond_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    quick = {title: bomb for title, bomb in bombs.BOMBS.items() if bomb.quick}
    planted = [(bomb, bombs.planted(bomb, tmp_path / str(at))) for at, bomb in enumerate(quick.values())]
    for (title, bomb), refusal in zip(quick.items(), bombs.refusals(planted), strict=True):
        assert bomb.cause in refusal.said, title
        assert 0 < refusal.megabytes < 300, title


def _sizes_read(name, files, folder):
    """The width of a picture shows which file it came from."""
    found = outcome(specimens()[name], files, folder)
    if found.value and (domain := name.split()[0]) in all_domains():
        with suppress(InputError):
            request = ReadRequest(folder / "set", None, domain)
            convert(request, folder / "out" / "a" / "b", "xml", WriteOptions(), Report())
    return repr(found.value)


def test_no_stated_path_reads_or_writes_outside(tmp_path):
    secret = blank(4321, 7)
    named = {
        name: specimen.files
        for name, specimen in specimens().items()
        if not name.startswith("score") and "für.png".encode() in b"".join(specimen.files.values())
    }
    assert len(named) > 15
    for name, files in named.items():
        for at, start in enumerate(("../", "..\\\\", f"{quote(str(tmp_path))}/", "C:../")):
            folder = put(
                {"set/.keep": b"", "x.png": secret}, put({"x.png": secret}, tmp_path) / f"{name}{at}"
            )
            stated = f"{start}x.png".encode()
            texts = {
                file: data.replace("für.png".encode(), stated)
                for file, data in files.items()
                if is_text(file)
            }
            assert "4321," not in _sizes_read(name, texts, folder), (name, start)
            written = {file: data for file, data in contents(folder).items() if not file.startswith("set/")}
            assert written.pop("x.png") == secret
            assert all(file.startswith("out/a/b/") and data != secret for file, data in written.items())


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege")
def test_no_link_is_followed_out_of_the_folder(tmp_path):
    for name, specimen in specimens().items():
        if specimen.single and len(specimen.files) == 1:
            continue
        *own, linked = specimen.files
        outside = put({linked: specimen.files[linked]}, tmp_path / name / "outside") / linked
        (tmp_path / name / "set" / linked).parent.mkdir(parents=True)
        (tmp_path / name / "set" / linked).symlink_to(outside)
        said = " ".join(outcome(specimen, {file: specimen.files[file] for file in own}, tmp_path / name).said)
        causes = ("leads out of the folder", "within its folder", "own folder", "is a link")
        assert any(cause in said for cause in causes), name


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_") and name != "MAX_DPI":
            units = (("", 1), (" million", 10**6), (" MB", 10**6), (" GB", 10**9))
            assert any(f"{value / size:,.0f}{unit}" in page for unit, size in units if value >= size), name
