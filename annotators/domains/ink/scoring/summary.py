"""The figures of a whole set, from the pooled counts of its expressions."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Final

from annotators.core.metrics import (
    Json,
    Measure,
    Parameters,
    Table,
    confusion_csv,
    detection_rates,
    figure,
    percent,
    rate,
)
from annotators.domains.ink.scoring.comparison import Comparison

# By key: the title, and the measures that count the correct, the true and the detected ones.
_OBJECTS: Final = {
    "segmentation": ("Segmentation", "CorrectSegments", "nSeg", "detectedSeg"),
    "segmentation_and_class": ("Segmentation and class", "CorrectSegmentsAndClass", "nSeg", "detectedSeg"),
    "relation_location": ("Relations", "CorrectSegRelLocations", "nSegRelEdges", "dSegRelEdges"),
    "relation_and_label": ("Relations and label", "CorrectSegRels", "nSegRelEdges", "dSegRelEdges"),
}
_EXPRESSIONS: Final = {
    "segmentation": "hasCorrectSegments",
    "segmentation_and_class": "hasCorrectSegLab",
    "relation_location": "hasCorrectRelationLocations",
    "relation_and_label": "hasCorrectRelLab",
    "structure": "hasCorrectStructure",
}
DISTANCES: Final = {
    "D_B": "All wrong labels",
    "D_C": "Strokes of the wrong class",
    "D_L": "Stroke pairs with a wrong label",
    "D_S": "Pairs wrongly merged or split",
    "D_R": "Other wrong pairs",
}


def _within(most: int, tally: Comparison) -> tuple[float, float]:
    errors = tally.measures["symbol_label_errors"]
    return errors is not None and errors <= most, 1


def _f_parts(key: str, tally: Comparison) -> tuple[float, float]:
    correct, truth, detected = (tally.measures[name] for name in _OBJECTS[key][1:])
    return 2 * correct, truth + detected


MEASURES: Final = (
    Measure("expression_rate", "Expression rate", lambda tally: (tally.measures["D_B"] == 0, 1)),
    Measure("at_most_symbol_errors.1.rate", "Up to 1 label error", partial(_within, 1)),
    Measure("at_most_symbol_errors.2.rate", "Up to 2 label errors", partial(_within, 2)),
    Measure("segmentation.f", "Segmentation F", partial(_f_parts, "segmentation")),
    Measure("segmentation_and_class.f", "Symbols F", partial(_f_parts, "segmentation_and_class")),
    Measure("relation_and_label.f", "Relations F", partial(_f_parts, "relation_and_label")),
    Measure("mean_D_E", "Mean D_E", lambda tally: (tally.measures["D_E"], 1), False, "number"),
)


def summarise(tallies: Mapping[str, Comparison], parameters: Parameters) -> Json:
    items = [tally.measures for tally in tallies.values()]

    def total(key: str) -> int:
        return sum(item[key] for item in items)

    def share(count: int) -> Json:
        return {"rate": rate(count, len(items)), "correct": count}

    def within(key: str) -> Json:
        errors = [item[key] for item in items if item[key] is not None]
        return {str(most): share(sum(count <= most for count in errors)) for most in range(4)}

    def labels(count: int, errors: int, *kinds: str) -> Json:
        found = {"rate": rate(count - errors, count), "total": count, "errors": errors}
        if kinds:
            split, renamed = map(total, kinds)
            found |= {"segmentation": split, "class": renamed, "relation": errors - split - renamed}
        return found

    nodes, edges = total("nNodes"), total("nEdges")
    histogram = Counter(min(item["D_B"], 6) for item in items)
    return {
        "expressions": len(items),
        "expression_rate": rate(histogram[0], len(items)),
        "at_most_stroke_errors": within("D_B"),
        "at_most_symbol_errors": within("symbol_label_errors"),
        "expressions_with_correct": {key: share(total(name)) for key, name in _EXPRESSIONS.items()},
        **{key: _objects(*map(total, names)) for key, (_, *names) in _OBJECTS.items()},
        **{key: total(key) for key in DISTANCES},
        **{f"mean_{k}": rate(math.fsum(item[k] for item in items), len(items)) for k in ("D_E", "D_Bn")},
        "D_B_histogram": {"more" if errors == 6 else str(errors): histogram[errors] for errors in range(7)},
        "strokes": labels(nodes, total("D_C")),
        "directed_pairs": labels(edges, total("D_L"), "D_S", "edgeDiffClassCount"),
        "undirected_pairs": labels(edges // 2, total("dPairs"), "segPairErrors", "undirDiffClassCount"),
        "directed_total": labels(nodes + edges, total("D_B")),
        "undirected_total": labels(nodes + edges // 2, total("D_C") + total("dPairs")),
    }


def _objects(correct: int, truth: int, detected: int) -> Json:
    counts = {"correct": correct, "truth": truth, "detected": detected}
    return detection_rates(correct, truth, detected) | counts


def tables(summary: Json) -> Sequence[Table]:
    def within(key: str) -> list[str]:
        return [percent(share["rate"]) for share in summary[key].values()]

    return [
        Table(
            ("Expressions", "Exact", "Up to 1 error", "Up to 2", "Up to 3"),
            [
                ("Expression rate, by stroke labels", *within("at_most_stroke_errors")),
                ("By symbol and relation labels", *within("at_most_symbol_errors")),
            ],
        ),
        Table(
            ("Symbols", "Recall", "Precision", "F", "Expressions"),
            [
                (
                    title,
                    *(percent(summary[key][name]) for name in ("recall", "precision", "f")),
                    percent(summary["expressions_with_correct"][key]["rate"]),
                )
                for key, (title, *_) in _OBJECTS.items()
            ],
        ),
        Table(
            ("Strokes", "Distance"),
            [
                *((f"{title} ({key})", figure(summary[key])) for key, title in DISTANCES.items()),
                ("Weighted, mean (D_E)", figure(summary["mean_D_E"])),
            ],
        ),
    ]


def confusion_files(tallies: Mapping[str, Comparison], parameters: Parameters) -> Mapping[str, str]:
    classes, directed, undirected = (Counter[tuple[str, str]]() for _ in range(3))
    for tally in tallies.values():
        classes.update(tally.classes)
        directed.update(tally.directed)
        undirected.update(tally.undirected)
    return {
        "confusion-classes.csv": confusion_csv(classes),
        "confusion-directed-pairs.csv": confusion_csv(directed),
        "confusion-undirected-pairs.csv": confusion_csv(undirected),
    }
