import json

import jiwer
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.report import Progress
from annotators.domains.boxes.scoring import edit_distance
from annotators.domains.boxes.scoring.text import TEXT
from annotators.domains.boxes.scoring.text_loading import page_text
from annotators.domains.boxes.shapes import Box
from review.benchmark.protocols import parameters_of
from tests.cli.conftest import run

__all__ = ["run"]


def summary_of(pairs, **options):
    parameters = parameters_of(TEXT, options)
    tallies = {str(at): TEXT.measure(*pair, parameters, Progress()) for at, pair in enumerate(pairs)}
    return TEXT.summarise(tallies, parameters)


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


words = st.text("abAकषि्\u200d", min_size=1, max_size=4)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.lists(words, min_size=1), st.lists(words)), min_size=1, max_size=4))
def test_rates_are_those_of_jiwer(lines):
    pairs = [(" ".join(truth), " ".join(result)) for truth, result in lines]
    summary, sides = summary_of(pairs, as_written=True), list(map(list, zip(*pairs, strict=True)))
    assert (summary["cer"], summary["wer"]) == pytest.approx((jiwer.cer(*sides), jiwer.wer(*sides)))


def test_case_counts_for_the_rates_but_not_for_ted_and_crw():
    summary = summary_of([("Gate", "GATE"), ("pump", "pumps")])
    assert [summary[key] for key in ("ted", "crw", "cer", "wer", "normalised_ted")] == [1, 0.5, 0.5, 1, 0.25]


def test_normal_form_joiners_and_clusters():
    nukta, joiner = [("\u095b", "\u091c\u093c")], [("क्\u200dष", "क्ष")]
    assert (summary_of(nukta)["ted"], summary_of(nukta, as_written=True)["ted"]) == (0, 2)
    assert (summary_of(joiner)["ted"], summary_of(joiner, ignore_joiners=True)["ted"]) == (1, 0)
    assert summary_of([("क्षमा", "कषमा")])["cluster_cer"] == 1
    assert summary_of([("", "x")])["cer"] is None


def test_a_page_is_read_in_order_without_what_cannot_be_read():
    def box(name, label, **more):
        return Box(0, 0, 1, 1, id=name, label=label, **more)

    page = (
        box("table", "table"),
        box("last", "line", text="end"),
        box("row", "line", parent="table"),
        box("a", "word", parent="row", text="one"),
        box("b", "word", parent="row", text="###", dont_care=True),
        box("c", "word", parent="row", text="two"),
    )
    assert page_text(Document(page)) == "one two\nend"


def test_lists_of_words(run, tmp_path):
    truth = "a.png\tजल\nb.png\tGate\nc.png\tpump\nd.png\t###\n"
    save(tmp_path, {"truth.txt": truth, "read.txt": 'b.png, "=gate"\na.png, "जल"\n'})
    scores = run("score truth.txt read.txt --protocol text --json --out report").json
    assert (scores["summary"]["ted"], scores["missing"], list(scores["items"])) == (5, ["c"], ["a", "b", "c"])
    assert regex.__version__ in " ".join(scores["notes"])
    assert "b,Gate,'=gate,2" in (tmp_path / "report/differences.csv").read_text()


def test_truth_named_with_a_hyphen(run, tmp_path):
    save(tmp_path, {"pages/a-gt.txt": "one", "pages/a.txt": "once"})
    assert run("score pages pages --protocol text --json").json["items"]["a"]["ted"] == 1


def test_lists_whose_names_are_no_images(run, tmp_path):
    save(tmp_path, {"truth.txt": "w1\tone\nw2\ttwo\nw3\t###\n", "read.txt": "w2\nw1\tone\n"})
    command = "score truth.txt read.txt --protocol text --json"
    assert {name: item["ted"] for name, item in run(command).json["items"].items()} == {"w1": 0, "w2": 3}
    assert list(run(f"{command} --plain").json["items"]) == ["truth"]


@pytest.mark.parametrize("results", ["truth", "read"])
def test_transcripts_against_plain_files(run, tmp_path, results):
    save(tmp_path, {"truth/a.gt.txt": "जल है\r\n".encode("utf-16"), "truth/b.gt.txt": "1 2\nthree\n"})
    save(tmp_path, {f"{results}/a.png.txt": "जल  है\n\f", f"{results}/b.txt": "1\t2\nthre\n"})
    assert run(f"score truth {results} --protocol text --json").json["summary"]["ted"] == 1
    files = f"truth/b.gt.txt {results}/b.txt"
    assert run(f"score {files} --protocol text --json").json["summary"]["ted"] == 1


@pytest.mark.parametrize(
    "text", ["a" * (edit_distance.MAX_CHARACTERS + 1), "a" + "\u0301\u0323" * 50_000, "a\0\0\0"]
)
def test_what_is_no_text_is_refused(run, tmp_path, text):
    save(tmp_path, {"truth/a.gt.txt": "a", "truth/b.gt.txt": "b", "read/a.txt": text, "read/b.txt": "b"})
    outcome = run("score truth read --protocol text --json", status=1)
    assert outcome.json["items"]["b"]["crw"] == 1
    assert "limit" in outcome.err or "not text" in outcome.err


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["devanagari-pages", "bengali-lines", "devanagari-words", "made-edge-words"])
def test_reference_values(run, corpus, tmp_path, name):
    folder = corpus / "boxes/corpus/scoring/text"
    expected = json.loads((folder / "expected.json").read_bytes())[name]
    pairs = json.loads((folder / f"{name}.json").read_bytes())
    for side in ("truth", "result"):
        save(tmp_path, {f"{side}.txt": "".join(f"{pair['id']}\t{pair[side]}\n" for pair in pairs)})
    command = "score truth.txt result.txt --protocol text --json"
    normal, written = run(command).json["summary"], run(f"{command} --as-written").json["summary"]
    forms = {
        "as_written": written["with_case"],
        "NFC": normal["with_case"],
        "NFC_casefold": normal["without_case"],
    }
    ours = {
        "graphemes": "clusters",
        "truth_length": "length",
        "sum_of_edits_over_truth_length": "normalised_edits",
    }
    for form in forms.keys() & expected.keys():
        own, wanted = forms[form], expected[form]
        assert (own["exact"], own["crw"]) == pytest.approx((wanted["exact"], wanted["exact_share"]))
        for unit in ("code_points", "graphemes", "words"):
            found = {key: own[ours.get(unit, unit)][ours.get(key, key)] for key in wanted[unit]}
            assert found == pytest.approx(wanted[unit], abs=1e-9)
    for pair in pairs if "per_pair" in expected else ():
        texts = [(pair["truth"], pair["result"])]
        case = summary_of(texts)["with_case"]
        assert expected["per_pair"][pair["id"]] == {
            "edits": summary_of(texts, as_written=True)["with_case"]["code_points"]["edits"],
            "edits_NFC": case["code_points"]["edits"],
            "cluster_edits_NFC": case["clusters"]["edits"],
            "truth_clusters_NFC": edit_distance.clusters(
                edit_distance.prepared(pair["truth"], parameters_of(TEXT, {}))
            ),
        }
