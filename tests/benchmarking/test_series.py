import csv
import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from annotators.core.charts import round_range
from annotators.core.errors import InputError
from annotators.core.metrics import Measure
from review.benchmark import series
from review.benchmark.runs import parse_run
from review.benchmark.series_scoring import Value, degradation_index
from tests.benchmarking.systems import asked, grec_result

IMAGES = [f"{number}.png" for number in range(10)]
# How many of the ten each method gets right, by noise and size.
RIGHT = {
    "all": {(0, 5): 10, (1, 5): 9, (2, 5): 5, (0, 20): 8, (1, 20): 6, (2, 20): 0},
    "some": {(0, 5): 8, (1, 5): 8, (0, 20): 4},
}


def lay_out():
    tests = []
    for noise, size in RIGHT["all"]:
        name = f"n{noise}-m{size}"
        images = "".join(f'<testimage name="{image}"><refmodel ref="m"/></testimage>' for image in IMAGES)
        Path("suite").mkdir(exist_ok=True)
        Path(f"suite/{name}.gt.xml").write_text(f'<test><model id="m" name="a.vec"/>{images}</test>')
        tests.append({"name": name, "truth": f"{name}.gt.xml", "size": size, "degradation": {"noise": noise}})
        for method, own in RIGHT.items():
            if (right := own.get((noise, size))) is not None:
                answers = {image: "a" if at < right else "b" for at, image in enumerate(IMAGES)}
                Path(method).mkdir(exist_ok=True)
                Path(f"{method}/team-{len(tests)}.xml").write_text(grec_result(name, answers))
    index = json.dumps({"version": 1, "protocol": "grec", "tests": tests})
    Path("suite", series.INDEX_FILE).write_text(index, encoding="utf-16")


def test_a_test_that_was_not_run_is_no_zero_in_any_table_chart_or_mean(run):
    lay_out()
    Path("some/n2-m5.xml").write_text("<testresult><imageresult>")
    shutil.copy("suite/n1-m20.gt.xml", "some")
    shutil.make_archive("all", "zip", ".", "all")
    done = run("series suite all.zip some --out report --json", status=1).json
    assert {one["where"].partition(":")[0] for one in done["findings"] if one["severity"] == "error"} == {
        "some, n2-m5"
    }

    def indices(method):
        return [(found := one["results"][method]) and found["index"]["value"] for one in done["tests"]]

    def lines(view, title):
        chart = next(one for one in done["charts"][view] if one["title"] == title)
        return {line["name"]: [y and round(y, 4) for _, y in line["points"]] for line in chart["lines"]}

    assert indices("all") == pytest.approx([0, 0.1, 0.5, 0, 0.25, 1])
    assert indices("some") == [0, 0, None, 0, None, None]
    assert lines("method", "Noise, 5 models") == {"all": [0, 0.1, 0.5], "some": [0, 0, None]}
    assert lines("method", "Noise, 20 models") == {"all": [0, 0.25, 1], "some (not run)": []}
    # The second ran only the ideal test at both sizes.
    assert lines("method", "Scalability") == {"all": [0, round(10 / 24, 4)], "some": [0, 0.5]}
    assert lines("data", "Noise") == {"20 models": [0, 0.25, 1], "5 models": [0, 0.1, 0.5]}
    assert lines("data", "Scalability") == {"ideal": [0, 0.2], "noise": [0, round(8 / 14, 4)]}
    half = done["tests"][2]["results"]["all"]["figure"]
    assert (half["low"], half["high"]) == pytest.approx((0.2, 0.8), abs=0.101)

    with Path("report/by-method.csv").open(encoding="utf-8", newline="") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["all"], last["some"]) == ("0.0", "not run")
    assert "& not run" in Path("report/degradation-index.tex").read_text(encoding="utf-8")
    assert Path("report/report.html").read_text(encoding="utf-8").count("<svg") == 10
    for chart in Path("report/charts").iterdir():
        assert b"nan" not in etree.tostring(etree.parse(chart))
    assert "No test was scored" in run("series suite suite", status=1).err


@pytest.mark.parametrize(
    ("r0", "r", "higher", "index"),
    [(0.98, 0.91, True, 0.0714), (0.5, 0.6, True, -0.2), (0, 0.1, True, None), (0.02, 0.09, False, 0.0714)],
)
def test_the_degradation_index(r0, r, higher, index):
    found = degradation_index(*(Value(one, np.zeros(0)) for one in (r0, r)), Measure("", "", None, higher))
    assert found.estimate.value == (index and pytest.approx(index, abs=5e-5))


@given(st.lists(st.floats(-1e6, 1e6), max_size=4))
def test_a_charts_range_holds_its_values(values):
    low, high = round_range(values)
    assert low < high
    assert all(low - 1e-3 <= value <= high + 1e-3 for value in (0, *values))


ANYTHING = st.sampled_from([None, -1, 1e400, 2, "", "a", "../a", "/a", [], {}, {"noise": "x"}, {"": 1}])


@given(
    st.dictionaries(st.sampled_from(["name", "truth", "models", "size", "degradation"]), ANYTHING, max_size=2)
)
def test_an_odd_index_or_record_is_refused_or_stays_within_its_folder(tmp_path_factory, changes):
    folder = tmp_path_factory.getbasetemp()
    test = {"name": "t", "truth": "t.gt.xml", "degradation": {}} | changes
    (folder / series.INDEX_FILE).write_text(
        text := json.dumps({"version": 1, "protocol": "grec", "tests": [test]})
    )
    with suppress(InputError):
        (read,) = series.in_folder(folder, *asked("grec")[:2]).tests
        assert all(
            path.resolve().is_relative_to(folder) for path in (read.truth.args[0], read.models or folder)
        )
    with pytest.raises(InputError, match=r"record\.json"):
        parse_run(text.encode(), "record.json")
