"""Changes to labels and to a guideline's text, and guidelines in files."""

import io
import random

import pytest
from PIL import Image

from annotators.core import guideline, label_changes
from annotators.core.errors import InputError
from annotators.core.labels import Attribute, Label, LabelSet
from annotators.core.report import Report
from review.datasets.guideline_files import read_guideline, write_guideline
from review.workflow.text_changes import as_text, changed_lines
from tests.formats.making import folder, picture

LABELS = LabelSet(
    (
        Label("door", "#000001", (Attribute("side", "choice", ("left",)),)),
        Label("gate", "#000002", (Attribute("side", "choice", ("right",)), Attribute("wide", "yes-no"))),
        Label("wall", "#000003", (Attribute("side", "number"),)),
    )
)


def test_a_merge_keeps_every_name_and_attribute_and_refuses_what_would_change_a_meaning():
    after = label_changes.merged(label_changes.renamed(LABELS, "gate", "port"), ["port"], "door")
    after = label_changes.retired(label_changes.renamed(after, "door", "way"), ["wall"])
    assert after.renames == dict.fromkeys(("gate", "port", "door"), "way")
    assert label_changes.differences(LABELS, after) == [
        "Renamed “door” to “way”.",
        "Merged “gate” into “way”.",
        "“way” has changed the attribute “side”: left or right.",
        "“way” now has the attribute “wide”: yes or no.",
        "Retired “wall”.",
        "Class numbers in exports have changed.",
    ]
    assert label_changes.renamed(after, "way", "door").get("way").name == "door"
    for message, change in {
        "merge them": lambda: label_changes.renamed(after, "wall", "gate"),
        "former name": lambda: label_changes.renamed(after, "gate", "new"),
        "cannot have both": lambda: label_changes.merged(LABELS, ["wall"], "door"),
        "into itself": lambda: label_changes.merged(LABELS, ["door"], "door"),
        "is retired": lambda: label_changes.merged(after, ["way"], "wall"),
    }.items():
        with pytest.raises(InputError, match=message):
            change()


def test_changed_lines_say_where_and_which_words():
    before = "# Doors\n\nOne.\nTwo.\nThree.\nMark each door, without its frame.\nEnd.\nLast."
    lines = changed_lines(before, before.replace("without", "with").replace("Mark", "New.\n\nMark") + "  \n")
    assert as_text(lines).splitlines() == [
        *("  # Doors", "  Three.", "- Mark each door, without its frame."),
        *("+ New.", "+ Mark each door, with its frame.", "  End."),
    ]
    assert [text for line in lines for text, differs in line.pieces if differs] == ["without", "with"]
    chance = random.Random(1)
    for _ in range(200):
        old, new = (chance.choices("abcde", k=chance.randrange(8)) for _ in range(2))
        lines = changed_lines("\n".join(old), "\n".join(new))
        removed, added = ([one.text for one in lines if one.kind == kind] for kind in ("removed", "added"))
        assert (sorted(old + added), bool(lines)) == (sorted(new + removed), old != new)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_a_guideline_file_brings_the_pictures_of_its_own_folder_and_no_others(tmp_path, encoding, end):
    photo, turned = io.BytesIO(), Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (3200, 40)).save(photo, "JPEG", exif=turned)
    text = (
        '![a](Img\\A.png "title") ![b](img/a%20b.jpg) ![c](<img/a b.jpg>) ![d](./img/a b.jpg) ![e][key]\n'
        "![f](../outside.png) ![g](file:///a.png) ![h](g.md) `![i](img/a.png)`\n"
        "```\n![j](img/a.png)\n```\n[key]: img/a.png\n[link]: img/a.png"
    )
    files = {"g/img/a.png": picture(), "g/img/a b.jpg": photo.getvalue(), "outside.png": picture()}
    folder(tmp_path, files | {"g/g.md": text.replace("\n", end).encode(encoding)})
    read, pictures = read_guideline(tmp_path / "g/g.md", report := Report())
    png, jpg = pictures
    assert read == (
        f'![a]({png} "title") ![b]({jpg}) ![c]({jpg}) ![d]({jpg}) ![e][key]\n'
        + text.partition("\n")[2].replace("[key]: img/a.png", f"[key]: {png}")
    )
    assert [finding.where[-6:] for finding in report.findings] == ["g.md:2"] * 3
    stored = Image.open(io.BytesIO(pictures[jpg]))
    assert (stored.size, dict(stored.getexif())) == ((20, guideline.MAX_PICTURE_SIDE), {})
    write_guideline(tmp_path / "out", read, pictures)
    assert read_guideline(tmp_path / "out/guideline.md", Report()) == (read + "\n", pictures)


def test_any_text_is_read_or_refused_and_keeps_its_words(tmp_path):
    chance, pieces = (
        random.Random(2),
        ["![", "]", "(", ")", "<", ">", "`", "```", "\n", " ", "a.png", "]: ", "[", '"'],
    )
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=30))
        (tmp_path / "g.md").write_bytes(text.encode())
        assert read_guideline(tmp_path / "g.md", Report()) == (text, {})
    (tmp_path / "g.md").write_text("a" * (guideline.MAX_LETTERS + 1))
    with pytest.raises(InputError, match="500,000 characters"):
        read_guideline(tmp_path / "g.md", Report())
