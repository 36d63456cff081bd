"""Scores one entry from a folder of files. It runs as a process of its own, which can be stopped."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

import msgspec

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.domains import domain_named
from review.benchmark import scoring, truths
from review.benchmark.pairing import item_name
from review.benchmark.portal.outcomes import Outcome, encoded
from review.benchmark.portal.tasks import Scoring
from review.benchmark.protocols import parameters_of, protocol_named
from review.benchmark.scoring import Scores

JOB_FILE: Final = "job.msgpack"
OUTCOME_FILE: Final = "outcome.json"
# Readers look at the folders around a single file.
FILES: Final = "a/b/c/files"
MAX_SECONDS: Final = 1800
MAX_MEMORY_BYTES: Final = 8 << 30
UNSCORABLE: Final = (
    "These results could not be scored. If they hold a very large number of elements, send fewer. "
    "Otherwise ask the organisers, whose log has the cause."
)
_MOST_NOTES: Final = 20
_LONGEST_NOTE: Final = 400


class Item(msgspec.Struct, frozen=True):
    name: str
    width: int
    height: int
    document: bytes
    # Online: whether it is none of the offline items, and the file of its answer, if one came in time.
    fresh: bool = False
    answer: str = ""


class Job(msgspec.Struct, frozen=True):
    domain: str
    protocols: tuple[Scoring, ...]
    labels: LabelSet
    items: list[Item]
    # Empty online.
    upload: str = ""


def judge(folder: Path) -> tuple[Outcome, str]:
    """Also the cause of a failure, for the organisers only: it may tell of the truth."""
    job = msgspec.msgpack.decode((folder / JOB_FILE).read_bytes(), type=Job)
    codec, files = domain_named(job.domain).codec, folder / FILES
    samples = [Sample(one.name, one.width, one.height, codec.decode(one.document), None) for one in job.items]

    def scored(against: Sequence[Sample], how: Scoring, report: Report) -> Scores:
        protocol = protocol_named(how.protocol)
        truth = truths.of_samples(against, protocol, how.parameters, Report(), labels=job.labels)
        if job.upload:
            scores = scoring.score_against(truth, files / job.upload, report)
        else:
            answers = {one.name: files / one.answer for one in job.items if one.answer}
            scores = scoring.score_each(truth, answers, report)
        # Else an entrant could be rid of an item by making its result too hard to measure.
        if len(scores.tallies) < len(truth.named):
            raise InputError(next(str(one) for one in report.findings if "Not scored" in one.message))
        return scores

    def plain(text: str) -> str:
        text = text.replace("Choose one with --result-format.", "Send only one of them.")
        return text.replace(f"{files}{os.sep}", "").removeprefix("result ")[:_LONGEST_NOTE]

    # Whatever is said about the results comes from this reading, which has no truth to give away.
    blank, report = [replace(sample, document=Document(answer="nothing")) for sample in samples], Report()
    try:
        answered = len(samples) - len(scored(blank, _for_blank(job.protocols[0], blank), report).missing)
        failure = "" if answered else "No result could be read for any item of the test."
    except InputError as error:
        answered, failure = 0, plain(str(error))
    found = sorted(report.findings, key=lambda finding: finding.severity != "error")
    notes = tuple(plain(str(finding)) for finding in found[:_MOST_NOTES])
    if failure:
        return Outcome(failure=failure, notes=notes, unread=True), ""
    try:
        every = [scored(samples, how, Report()) for how in job.protocols]
    except InputError as error:
        return Outcome(failure=UNSCORABLE, notes=notes), str(error)
    figures = {f"{one.metric.key}.{key}": value for one in every for key, value in one.figures.items()}
    outcome = Outcome(figures=figures, items=len(samples), answered=answered, notes=notes)
    if job.upload:
        return outcome, ""
    fresh = {item_name(one.name) for one in job.items if one.fresh}
    known, new = (_ranking(every[0], fresh, among=among) for among in (False, True))
    return msgspec.structs.replace(outcome, on_offline=known, on_fresh=new), ""


def _for_blank(how: Scoring, blank: Sequence[Sample]) -> Scoring:
    """An option that picks items by their truth would pick none of these."""
    protocol = protocol_named(how.protocol)
    try:
        truths.of_samples(blank[:1], protocol, how.parameters, Report())
    except InputError:
        return Scoring(how.protocol, dict(parameters_of(protocol.metric, {})))
    return how


def _ranking(scores: Scores, names: set[str], *, among: bool) -> float | None:
    tallies = {name: tally for name, tally in scores.tallies.items() if (name in names) == among}
    if not tallies:
        return None
    measure = scores.metric.measures[0]
    value = measure.of(scores.metric.summarise(tallies, scores.parameters))
    # A rate can be undefined for lack of results, which must not pass for no gap.
    return 0.0 if value is None and measure.higher_is_better else value


def main(folder: Path) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
            # For when the portal is killed, and can no longer stop this process.
            resource.setrlimit(resource.RLIMIT_CPU, (2 * MAX_SECONDS, 2 * MAX_SECONDS))
    outcome, cause = judge(folder)
    print(cause, end="", file=sys.stderr)
    (folder / OUTCOME_FILE).write_text(encoded(outcome), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
