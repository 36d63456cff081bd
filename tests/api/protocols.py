"""A protocol such as a new domain would bring, which relies on all of the framework's defaults."""

from dataclasses import replace

from annotators.core.metrics import Metric, Option
from annotators.domains import all_domains
from tests.ink.graphs import write_files


def _measure(truth, result, parameters, progress):
    off = len(truth.document.elements) - (len(result.document.elements) if result else 0)
    return {"off": off, "right": abs(off) <= parameters["slack"]}


COUNTING = Metric(
    key="counting",
    title="Counting",
    version=1,
    about="Compares the numbers of shapes.",
    options=(
        Option("slack", "Slack", 0, "How far the numbers may differ.", minimum=0),
        Option("unit", "Unit", "box", "What is counted.", choices=("box", "shape")),
    ),
    measure=_measure,
    describe=dict,
    summarise=lambda tallies, _: {"right": sum(tally["right"] for tally in tallies.values())},
)


def with_counting(monkeypatch):
    monkeypatch.setitem(all_domains(), "boxes", replace(all_domains()["boxes"], metrics=lambda: (COUNTING,)))


def write_voc(folder, **counts):
    corners = "<xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax>"
    box = f"<object><name>door</name><bndbox>{corners}</bndbox></object>"
    size = "<size><width>20</width><height>20</height></size>"
    return write_files(
        folder,
        {
            f"{name}.xml": f"<annotation><filename>{name}.png</filename>{size}{box * count}</annotation>"
            for name, count in counts.items()
        },
    )
