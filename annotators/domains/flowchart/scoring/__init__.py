"""The graph distance of the CLEF-IP flowchart task."""

from typing import Final

from annotators.core.metrics import Metric, Option
from annotators.domains.flowchart.scoring import measuring, remarks, summary
from annotators.domains.flowchart.scoring.comparing import TIME_LIMIT

CLEF_IP: Final = Metric(
    key="clef-ip",
    title="Flowchart distance",
    version=1,
    about="Flowcharts, by their largest common subgraph, as in the CLEF-IP task.",
    options=(
        Option(
            "time_limit",
            "Time limit",
            TIME_LIMIT,
            "Seconds for each pair and level. Past them the answer is an interval, marked not proven.",
            minimum=0,
            maximum=86_400,
        ),
        Option("ignore_direction", "Ignore direction", False, "Take every edge for undirected."),
        Option("ignore_case", "Ignore case", False, "Compare text whatever its letter case."),
    ),
    load=measuring.load,
    measure=measuring.measure,
    describe=summary.describe,
    summarise=summary.summarise,
    measures=summary.MEASURES,
    errors=remarks.errors,
    errors_are="nodes and edges of either chart that the other lacks, by structure, type and text",
    remarks=remarks.remarks,
    confusions=remarks.confusions,
    result_suffix=".txt",
    notes=summary.notes,
    tables=summary.tables,
    columns=(
        ("basic", "The distance by structure alone: 0 is perfect and 1 is worst"),
        ("intermediate", "The distance by structure and types"),
        ("complete", "The distance by structure, types and text"),
        ("proven", "Whether all three are exact. If time ran out, an interval is shown"),
        ("truth_size", "Nodes and edges of the truth"),
        ("result_size", "Nodes and edges of the result"),
    ),
)
METRICS: Final = (CLEF_IP,)
