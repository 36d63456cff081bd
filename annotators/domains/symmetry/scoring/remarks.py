"""The truths of one image that were hit and missed, and the detections that fit none."""

from collections import Counter
from collections.abc import Iterator

from annotators.core.document import Mark
from annotators.core.remarks import NOTHING, Case, Confusions, Remark
from annotators.core.samples import Sample
from annotators.domains.symmetry.look import look
from annotators.domains.symmetry.scoring.counting import Tally


def errors(tally: Tally) -> float:
    return tally.counts.fp + tally.counts.fn


def confusions(case: Case) -> Confusions:
    pairs = Counter((one.kind, one.kind if one.hits else NOTHING) for one in case.tally.targets)
    return {"Detections": pairs + Counter((NOTHING, one.kind) for one in case.tally.false)}


def remarks(case: Case) -> Iterator[Remark]:
    tally: Tally = case.tally
    for target in tally.targets:
        text = target.kind.capitalize()
        if "tau" in case.parameters:
            text += f", {target.ratio:.0%} of its tiles found"
        given = tuple(mark for hit in target.hits for mark in _marks(case.result, hit))
        yield Remark(
            "right" if target.hits else "missed", text, _marks(case.truth, target.id), given, target.id
        )
    for stray in tally.false:
        yield Remark("false", stray.kind.capitalize(), (), _marks(case.result, stray.id))
    for stray in tally.ignored:
        text = f"{stray.kind.capitalize()}, on an ambiguous truth"
        yield Remark("ignored", text, (), _marks(case.result, stray.id))


def _marks(sample: Sample, element_id: str) -> tuple[Mark, ...]:
    document = sample.document
    return look(document.get(element_id), document, None).marks if document else ()
