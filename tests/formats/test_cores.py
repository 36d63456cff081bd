"""Files that are read by helper processes give what they give in one process."""

import sys
import time
import zipfile

import pytest

from annotators.core import workers
from annotators.core.errors import Cancelled
from annotators.core.files.tree import open_tree
from annotators.core.report import Report
from benchmarks.readers.specimens import blank, is_text, put, specimens
from review.datasets.files import ReadRequest, reading

# Each of these has one file for the whole set.
_ON_ONE_CORE = ("coco", "cvat", "grec", "words")


@pytest.fixture(scope="module")
def crew():
    with workers.keeping_helpers():
        yield


@pytest.fixture
def share(crew, monkeypatch):
    """From the call on, a helper does all the work that is shared. Gives the numbers of jobs it was asked."""

    def leave(pool, batch):
        assert pool._helpers[0].lives, "The helper could not do this."
        with pool._changed:
            pool._open.appendleft(batch)
            pool._changed.notify_all()
        time.sleep(0.001)

    def begin():
        asked, ask = [], workers._Helper.ask
        monkeypatch.setattr(workers, "cores", lambda: 2)
        monkeypatch.setattr(workers._Pool, "helpers_worth", lambda pool, left: 1)
        monkeypatch.setattr(workers._Pool, "batch_size", 2)
        monkeypatch.setattr(workers._Helper, "ask", lambda *a: asked.append(len(a[1][1])) or ask(*a))
        monkeypatch.setattr(workers._Pool, "_do", leave)
        return asked

    return begin


def with_faults(files):
    """The set as it is, cut short, in another encoding, with damaged images, and without them."""
    ways = {
        "good": lambda name, data: data,
        "cut": lambda name, data: data[: len(data) * 2 // 3] if is_text(name) else data,
        "old": lambda name, data: data.decode().encode("cp1252", "replace") if is_text(name) else data,
        "torn": lambda name, data: data if is_text(name) else data[:20],
        "alone": lambda name, data: data if is_text(name) else None,
    }
    made = {
        f"{way}/{name}": change(name, data) if not name.endswith((".yaml", ".names")) else data
        for way, change in ways.items()
        for name, data in files.items()
    }
    return {"bare.png": blank(), **{name: data for name, data in made.items() if data is not None}}


def zipped(files, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def outcome(request):
    report = Report()
    with reading(request, report) as (_, collection):
        samples = [
            (s.name, s.width, s.height, s.document, s.where, s.partial, s.provenance, s.tags)
            + ((s.source.page, s.source.load()) if s.source else ())
            for s in collection.samples
        ]
    return samples, collection.labels, report.findings


def test_every_format_gives_the_same_items_and_findings(share, tmp_path):
    requests = {}
    for name, specimen in specimens().items():
        domain, key, *_ = (*name.split(), "")
        if domain in ("boxes", "ink", "symmetry", "flowchart") and key not in _ON_ONE_CORE:
            files = with_faults(specimen.files)
            requests[name] = ReadRequest(put(files, tmp_path / name), key, domain)
            requests[f"{name}.zip"] = ReadRequest(zipped(files, tmp_path / f"{name}.zip"), key, domain)
    expected = {name: outcome(request) for name, request in requests.items()}
    asked = share()
    for name, request in requests.items():
        asked.clear()
        samples, _, findings = expected[name]
        assert outcome(request) == expected[name], name
        assert any(sample[3] for sample in samples), name
        assert findings, name
        assert sum(asked) >= len({sample[0].partition("#")[0] for sample in samples}), name


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not replace an open file.")
def test_a_helper_refuses_a_zip_that_was_replaced_meanwhile(tmp_path):
    path = zipped({"a.txt": b"old"}, tmp_path / "a.zip")
    with open_tree(path, Report()) as tree:
        rebuild, about = tree.packed()
        (copy := rebuild(*about)).admit(tree.places_of(("a.txt",)))
        assert copy.read("a.txt") == b"old"
        zipped({"a.txt": b"new"}, tmp_path / "b.zip").replace(path)
        with pytest.raises(zipfile.BadZipFile, match="replaced"):
            rebuild(*about)


def test_cancelling_stops_the_reading_and_its_helper(share, tmp_path):
    put({f"{number}.png": blank() for number in range(60)}, tmp_path)
    share()
    with reading(ReadRequest(tmp_path), report := Report()) as (_, collection):
        samples = iter(collection.samples)
        assert next(samples).name == "0.png"
        helper = workers._CREW.get()._all[-1]
        assert helper.lives
        report.progress.cancel()
        with pytest.raises(Cancelled):
            next(samples)
    assert not helper.lives
