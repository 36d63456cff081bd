"""Scores as CROHME computes them."""

from typing import Final

from annotators.core.metrics import Metric, Option, Parameters
from annotators.core.report import Progress
from annotators.domains.ink.labelgraph import LabelGraph
from annotators.domains.ink.scoring import remarks
from annotators.domains.ink.scoring.comparison import Comparison, compare
from annotators.domains.ink.scoring.loading import load_graphs
from annotators.domains.ink.scoring.summary import DISTANCES, MEASURES, confusion_files, summarise, tables


def _measure(truth: LabelGraph, result: LabelGraph | None, _: Parameters, progress: Progress) -> Comparison:
    return compare(truth, result or LabelGraph())


def _notes(parameters: Parameters) -> list[str]:
    if parameters["inherited"]:
        form = "On both sides, each relation is inherited by all that follow from its child."
    elif parameters["strict_tree"]:
        form = "Both sides are strict trees: a root's second Inside edge and inherited edges are left out."
    else:
        form = "Graphs are compared as they are. Those from InkML or XML get a root's second Inside edge."
    return [
        form,
        "The old relation names R, A, B and I are "
        + ("compared as written." if parameters["as_written"] else "read as Right, Above, Below and Inside."),
        "The expression rate is the share with D_B = 0. Errors by stroke labels are D_B, as in LgEval. "
        "Errors by symbol and relation labels count only if the structure is right, as in CROHME 2014.",
    ]


CROHME: Final = Metric(
    key="crohme",
    title="CROHME",
    version=1,
    about="Handwritten math in .lg, InkML or Truthmark XML, measured as LgEval does.",
    options=(
        Option("inherited", "Add inherited relations", False, "Add inherited relations to both sides."),
        Option(
            "strict_tree",
            "Compare strict trees",
            False,
            "Leave out a root's second Inside edge, and inherited edges, on both sides.",
        ),
        Option("as_written", "Keep old relation names", False, "Do not rename the relations R, A, B and I."),
    ),
    load=load_graphs,
    measure=_measure,
    describe=lambda comparison: comparison.measures,
    summarise=summarise,
    measures=MEASURES,
    errors=lambda comparison: comparison.measures["D_B"],
    errors_are="wrong labels of strokes and of pairs of strokes (D_B)",
    remarks=remarks.remarks,
    confusions=remarks.confusions,
    result_suffix=".lg",
    notes=_notes,
    files=confusion_files,
    tables=tables,
    columns=(*DISTANCES.items(), ("D_E", "Weighted distance, from 0 to 1")),
)
METRICS: Final = (CROHME,)
