"""Writes a collection in some format, whole or not at all, together with its report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Final

from msgspec import structs

from annotators.core.document import Element
from annotators.core.errors import InputError
from annotators.core.files.encoding import json_bytes
from annotators.core.files.names import REPORT_FILE, TAGS_FILE, natural_key
from annotators.core.files.output import Output, check_free, open_output
from annotators.core.files.placing import load_source
from annotators.core.formats import Format, WriteOptions
from annotators.core.inkml_anonymous import anonymous
from annotators.core.kept_samples import KeptSamples
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains import domain_named
from review.datasets import tags_file
from review.datasets.files_formats import format_named, own_format, starting_labels

_NO_LABEL: Final = "unlabelled"
_PENDING: Final = "A program's suggestion that nobody has accepted looks like ground truth in this format."
_STILL_PERSONAL: Final = (
    "The writers' details and the files' identifiers were left out. These can still point to a person: "
    "file names, copyright lines, the handwriting with its timing, and in Truthmark XML the members' names."
)


def write_collection(
    collection: Collection,
    out: Path,
    format_key: str,
    options: WriteOptions,
    report: Report,
    left_out: Sequence[tuple[str, str]] = (),
    finish: Callable[[Output], None] | None = None,
) -> None:
    """`left_out` lists the items that the caller held back, each with the reason.

    `finish` may add files at the end, and finds the checksums of all the others in the output.
    """
    target = format_named(format_key, collection.domain)
    if target.write is None:
        raise InputError(f"{target.title} can be read, but not written.")
    _check_options(target, options, report)
    check_free(out)
    if options.anonymous and domain_named(collection.domain).source != "ink":
        report.warn("", "--anonymous has no effect on images, only on ink.")
    elif options.anonymous:
        collection = replace(collection, samples=_Anonymous(collection.samples, report))
        report.warn("", _STILL_PERSONAL)
    report.progress.begin("Preparing", collection.size)
    survey = _Survey(collection, foreign=target is not own_format(), takes_unlabelled=target.takes_unlabelled)
    survey.run(report)
    if not survey.count:
        reasons = "".join(f" {item}: {reason}" for item, reason in survey.left_out[:1])
        raise InputError(f"There is nothing to write.{reasons}")
    report.progress.begin("Writing", survey.count)
    before = report.items_written
    with open_output(out) as output:
        output.checksums = {} if finish else None
        ready = replace(collection, samples=survey, labels=survey.labels, size=survey.count)
        target.write(ready, output, options, report)
        if report.items_written == before:
            reasons = "".join(f" {item}: {reason}" for item, reason in output.left_out[:1])
            raise InputError(f"No item could be written as {target.title}.{reasons}")
        for item, reason in (*survey.left_out, *output.left_out):
            report.tally(item, f"Left out: {reason}")
        if survey.foreign:
            _write_tags(survey, output)
        # The guideline goes out in Truthmark XML, and in the manifest that `finish` adds.
        for name, data in collection.pictures.items() if finish or not survey.foreign else ():
            output.write(name, data)
        output.left_out[:0] = [*left_out, *survey.left_out]
        output.write(REPORT_FILE, _report_file(collection, target, survey, output, report))
        survey.forget_samples()
        if finish:
            finish(output)
        report.progress.check()


def _write_tags(survey: "_Survey", output: Output) -> None:
    missing = dict(output.left_out)
    if tagged := {item: tags for item, tags in survey.tags.items() if item not in missing}:
        output.write(TAGS_FILE, tags_file.table(tagged, output.shown))


def _check_options(target: Format, options: WriteOptions, report: Report) -> None:
    split = options.split
    if split and (min(split) < 0 or sum(split) != 100 or not split[0]):
        raise InputError("The shares of a split must add up to 100, with some for training, as in 80/10/10.")
    for option in ("split", "yolo_task", "strict_tree", "no_positions", "level", "to_variant", "result_file"):
        if getattr(options, option) and option not in target.write_options:
            report.warn("", f"--{option.replace('_', '-')} has no effect on {target.title}.")


@dataclass
class _Anonymous:
    """The samples with cleaned sources, so that no writer of any format sees the originals."""

    samples: Iterable[Sample]
    # For the first time through.
    report: Report | None

    def __iter__(self) -> Iterator[Sample]:
        report, self.report = self.report, None
        for sample in self.samples:
            if report and sample.source:
                _cleaned(sample, report)
            if report and sample.tags:
                report.tally(sample.name, "Its tags were left out, since they may describe the writer.")
            source = Source(partial(_cleaned, sample)) if sample.source else None
            yield replace(sample, source=source, tags=())


def _cleaned(sample: Sample, report: Report | None = None) -> bytes:
    return anonymous(load_source(sample) or b"", sample.name, report or Report())


@dataclass
class _Survey:
    """The samples as a writer gets them, and what one pass over them showed."""

    collection: Collection
    # Other tools' formats have no way to say "unusable" or "no label yet".
    foreign: bool
    takes_unlabelled: bool
    count: int = 0
    labels: LabelSet = field(default_factory=LabelSet)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    unvalidated: list[tuple[str, str]] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)
    tags: dict[str, tags_file.Tags] = field(default_factory=dict)
    # Writers go through the samples more than once.
    _kept: KeptSamples = field(default_factory=KeptSamples)

    def run(self, report: Report) -> None:
        examples: dict[tuple[str, ...], Element] = {}
        for given in self.collection.samples:
            report.progress.step()
            sample = self._prepared(given, report)
            if sample is None:
                self.left_out.append((given.name, "it was answered “unusable”."))
                continue
            self.count += 1
            if sample.provenance and not sample.provenance.validated:
                self.unvalidated.append((sample.name, sample.provenance.state))
            if sample.partial:
                self.incomplete.append(sample.name)
            if sample.tags:
                self.tags[sample.name] = sample.tags
            elements = sample.document.elements if sample.document else ()
            for element in elements:
                if element.own_labels is None:
                    examples.setdefault((element.label, *element.attributes), element)
            self._kept.append(sample)
        # By name, so that sets with the same labels get the same class numbers.
        used = sorted(examples.values(), key=lambda element: natural_key(element.label))
        self.labels = starting_labels(self.collection)
        self.labels = self.labels.covering(e for e in used if self.foreign or not self.labels.get(e.label))

    def __iter__(self) -> Iterator[Sample]:
        return iter(self._kept)

    def forget_samples(self) -> None:
        self._kept = KeptSamples()

    def _prepared(self, sample: Sample, report: Report) -> Sample | None:
        document = sample.document
        if document is None or not self.foreign:
            return sample
        if document.answer == "unusable":
            return None
        if document.is_blank:
            return replace(sample, document=None)
        document = self.collection.labels.current(document)
        if pending := sum(element.pending for element in document.elements):
            report.tally(sample.name, _PENDING, pending)
        if nameless := [
            structs.replace(e, label=_NO_LABEL)
            for e in document.elements
            if not (e.label.strip() or self.takes_unlabelled) and e.own_labels is None
        ]:
            report.tally(
                sample.name, f"An element without a label was written as “{_NO_LABEL}”.", len(nameless)
            )
            document = document.put(*nameless)
        return replace(sample, document=document)


def _report_file(
    collection: Collection, target: Format, survey: _Survey, output: Output, report: Report
) -> bytes:
    def listed(key: str, pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
        return [{"item": item, key: value} for item, value in pairs]

    content = {
        "dataset": collection.name,
        "domain": collection.domain,
        "format": target.key,
        "counts": {
            "items": report.items_written,
            "elements": report.elements_written,
            "left_out": len(output.left_out),
            "unvalidated": len(survey.unvalidated),
        },
        "left_out": listed("reason", output.left_out),
        "renamed": listed("file", output.renamed),
        "unvalidated": listed("state", survey.unvalidated),
        "incomplete": survey.incomplete,
        "findings": [one.as_json() for one in report.findings],
    }
    return json_bytes(content) + b"\n"
