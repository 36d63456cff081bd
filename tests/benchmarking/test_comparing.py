import csv
import re
from pathlib import Path

import numpy as np
import pytest
from lxml import html

from annotators.core.document import Document
from annotators.core.report import Progress, Report
from annotators.core.samples import Collection
from annotators.degrade.recipe import Recipe
from review.benchmark import scoring, truths
from review.benchmark.comparing import Comparison, System, analyse
from review.benchmark.intervals import Bootstrap
from review.datasets import generated, releases
from review.quality import blind
from tests.benchmarking.systems import asked, written
from tests.formats.making import box, sample
from tests.workflow.team import drawing

ODD = "@<b>&_%</b>"


def scene(name, labels, confidence=None):
    boxes = (
        box(
            (10.0 * at, 30.0, 10.0 * at + 8, 70.0),
            label,
            f"e{at}",
            confidence=confidence and confidence / (1 + at),
        )
        for at, label in enumerate(labels)
    )
    return sample(name, document=Document(tuple(boxes)))


def compared(key, true, *given):
    truth = truths.of_samples(true, *asked(key))
    scores = (scoring.score_against(truth, one, Report(), keep=True) for one in given)
    return Comparison(truth, [System(str(at), one) for at, one in enumerate(scores)])


@pytest.mark.parametrize("key", ["grec-localisation", "coco"])
def test_intervals_are_those_of_scoring_each_resample_as_a_set_of_its_own(key):
    true = [scene(f"{n}.png", "a" * (1 + n * n % 7)) for n in range(8)]
    given = [scene(f"{n}.png", "aab"[n % 3] * (1 + n % 4), 0.9 - n / 97) for n in range(8)]
    bootstrap, figures, shares = Bootstrap(40, seed=5), [], []
    for counts in bootstrap.draws(8, Progress()):
        drawn = list(enumerate(np.repeat(range(8), counts)))
        sides = (
            [sample(f"{n}.png", document=side[at].document) for n, at in drawn] for side in (true, given)
        )
        again = analyse(compared(key, *sides), Bootstrap(0), Progress()).ranking[0]
        figures.append(next(iter(again.estimates.values())).value)
        shares.append(again.matrices[0].shares["a", "a"].value)
    comparison = compared(
        key, true, given, given, [scene(one.name, "a" * len(one.document.elements), 1) for one in true]
    )
    analysis = analyse(comparison, bootstrap, Progress())
    best, first, second = analysis.ranking
    value, low, high = next(iter(first.estimates.values()))
    assert (low, high) == pytest.approx(np.quantile(figures, (0.025, 0.975)))
    assert low < value < high
    assert first.matrices[0].shares["a", "a"][1:] == pytest.approx(np.quantile(shares, (0.025, 0.975)))
    assert [(one.system.name, one.rank) for one in analysis.ranking] == [("2", 1), ("0", 2), ("1", 2)]
    assert first.behind == second.behind == pytest.approx((value - 1, low - 1, high - 1))
    assert best.behind is None
    assert any(low < high for _, low, high in analysis.charts[0].lines[0].band)
    assert analyse(comparison, Bootstrap(40, seed=6), Progress()).ranking[1].estimates != first.estimates


def test_systems_are_compared_on_a_release_and_a_suspect_truth_goes_back_to_review(run, in_team, team):
    for name in ("p1", "p2", "p10"):
        team.validate(name, drawing(3))
    releases.create(team.lead, team.dataset, "v1", Report())
    answers = {"good": ("ddd", "ddd", "ddw"), "poor": ("d", "ddd", "ddw")}
    for system, labels in answers.items():
        spelt = ([{"d": "door", "w": ODD}[letter] for letter in own] for own in labels)
        samples = [scene(f"{name}.png", own) for name, own in zip(("p1", "p2", "p10"), spelt, strict=True)]
        written(Collection("boxes", samples), samples, Path(system))
    line = "compare plans --release v1 --protocol grec-localisation"
    done = run(f"{line} poor {ODD}=good nowhere --item p10.png --out report --json", status=1).json
    assert "nowhere" in done["findings"][0]["where"]
    assert [(one["name"], one["rank"]) for one in done["systems"]] == [(ODD, 1), ("poor", 2)]
    assert [one["name"] for one in done["items"]] == ["p10", "p1", "p2"]
    assert done["failed_by_all"] == ["p10"]
    text = f"“door” taken for “{ODD}”"
    wrong = {"kind": "wrong", "text": text, "element": "e2", "bounds": [20, 30, 28, 70], "every_system": True}
    assert done["errors"] == {"p10": {"poor": [wrong], ODD: [wrong]}}
    run("export plans out --format xml --release v1")
    assert (
        run("score out poor --protocol grec-localisation --json").json["summary"]
        == done["systems"][1]["summary"]
    )

    source = Path("report/report.html").read_text(encoding="utf-8")
    page = html.fromstring(source)
    assert text in page.text_content()
    assert not page.xpath("//script | //link | //td/b | //th/b | //figcaption/b")
    assert all(link.startswith(("#", "data:image/")) for link in page.xpath("//@href | //@src"))
    assert len(page.xpath("//svg[@class='item']")) == 4
    assert not re.search(r"url\(|@import", source)
    with Path("report/summary.csv").open(encoding="utf-8", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["System"], float(first["Score"])) == (f"'{ODD}", pytest.approx(8 / 9))
    assert float(first["Score, low"]) < 8 / 9 < float(first["Score, high"])
    latex = r"@\textless{}b\textgreater{}\&\_\%\textless{}/b\textgreater{} & 88.89\%"
    assert latex in Path("report/summary.tex").read_text(encoding="utf-8")

    blind.serve(team.both, team.item("p1"), "gold")
    assert [one["name"] for one in run(f"{line} good --as both --json").json["items"]] == ["p10", "p2"]
    assert "No such item" in run(f"{line} good --as both --item p1", status=1).err
    assert "Choose a --protocol" in run("compare plans good", status=2).err
    assert "from 40" in run(f"{line} good --resamples 3", status=2).err
    assert "no such file" in run(f"{line} nowhere", status=1).err.lower()
    run("suspect plans p10 --reason Check --as contributor", status=3)
    assert run("suspect plans p10 --reason Check --json").json["sent_back"][0]["state"] == "in-review"
    assert "in review already" in run("suspect plans p10 --reason Check", status=1).err
    assert len(run(f"{line} good --json").json["items"]) == 3
    assert len(run("compare plans good --protocol coco --resamples 0 --json").json["items"]) == 2


def test_a_dataset_and_its_degraded_copies_are_a_series_whose_doubts_go_to_the_original(run, in_team, team):
    for name in ("p1", "p2"):
        team.validate(name, drawing(2))
    assert "no degraded copies" in run("series plans any --protocol coco", status=1).err
    for name, scale in (("small", 0.5), ("blurred", 1)):
        recipe = Recipe(scale=(scale, scale), resolution=1 if name == "small" else 0.9)
        generated.degrade_dataset(team.lead, team.dataset, name, recipe, 1, Report())
    team.validate("p10", drawing(2))
    samples = [scene(f"{name}.png", ["door", "door"], 1) for name in ("p1", "p2")]
    for test in ("plans", "small"):
        written(Collection("boxes", samples), samples, Path("fixed", test))
    tests = run("series small fixed --protocol grec-localisation --json").json["tests"]
    found = {one["name"]: one["results"]["fixed"] for one in tests}
    assert (found["plans"]["items"], found["plans"]["figure"]["value"]) == (2, 1)
    assert (found["small"]["index"]["value"], found["blurred"]) == (1, None)
    sent = run("suspect small p1 --reason Check --json").json["sent_back"]
    assert sent == [{"dataset": "plans", "item": "p1.png", "state": "in-review"}]
    assert team.faults() == []
