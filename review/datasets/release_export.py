"""Exports a release with its manifest, card and split lists. The same request gives the same bytes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from sys import intern
from typing import Final, cast

from msgspec import structs

from annotators.core.document import Element
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.output import Output
from annotators.core.files.placing import file_and_page, load_source
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from review.datasets import card, manifest, releases
from review.datasets.files_formats import format_named
from review.datasets.files_writing import write_collection
from review.datasets.manifest import Approval, File, Gap, Item, Made, Manifest, Split, Superseded, Withdrawn
from review.datasets.release_hiding import Pseudonyms, without_truth, without_writer
from review.datasets.releases import Changes, Entry, Release
from review.datasets.releases_choosing import stamp
from review.workflow import datasets, guidelines
from review.workflow.workspace import Workspace

PURGED: Final = "its image was purged after the release was made."


@dataclass(frozen=True, slots=True)
class Exported:
    # The manifest's SHA-256, for citing.
    digest: str
    items: int
    # Names of the items that the export lacks, each with the reason.
    left_out: tuple[tuple[str, str], ...]
    # How many items went out without their truth.
    withheld: int
    generated: int


def export_release(
    workspace: Workspace,
    release: Release,
    out: Path,
    format_key: str,
    options: WriteOptions,
    report: Report,
    *,
    pseudonyms: bool = False,
    without_test_truth: bool = False,
) -> Exported:
    if options.split:
        raise InputError("A release has its own splits, and cannot be split again.", release.name)
    if without_test_truth and not release.splits.get("test"):
        raise InputError("This release has no test split whose truth could be withheld.", release.name)
    changes = releases.changes(workspace, release)
    # The caller's value may be from before a withdrawal or a purge.
    release = releases.named(workspace, datasets.named(workspace, release.dataset), release.name)
    # The export's report file must not depend on what the caller's report held before.
    own = Report(report.progress)
    try:
        with releases.opened(workspace, release) as entries:
            people = Pseudonyms() if pseudonyms else None
            pictures = workspace.store.at_once(
                lambda tx: guidelines.pictures(tx, release.dataset_id, release.guideline)
            )
            export = _Export(release, changes, entries, format_key, options, people, without_test_truth, own)
            return export.write(out, pictures)
    finally:
        for finding in own.findings:
            report.repeat(finding, finding.where)
        report.items_written += own.items_written
        report.elements_written += own.elements_written


@dataclass
class _Export:
    release: Release
    changes: Changes | None
    entries: Iterable[Entry]
    format_key: str
    options: WriteOptions
    people: Pseudonyms | None
    without_test_truth: bool
    report: Report
    _result: Exported = field(init=False)

    def write(self, out: Path, pictures: Mapping[str, bytes]) -> Exported:
        release, report = self.release, self.report
        if release.purged == release.size:
            raise InputError("There is nothing to export: all its images were purged.", release.name)
        if gone := release.withdrawal:
            report.warn(release.name, f"This release was WITHDRAWN on {_time(gone.time)[:10]}.")
        purged = []
        if release.purged:
            report.progress.begin("Finding the gaps", release.size)
            for entry in self.entries:
                report.progress.step()
                if entry.purged:
                    purged.append((entry.sample.name, PURGED))
                    report.tally(entry.sample.name, f"Left out: {PURGED}")
        about = (release.labels, release.dataset, release.guideline, release.licence)
        collection = Collection(
            release.domain, self, *about, release.size - release.purged, pictures=pictures
        )
        write_collection(collection, out, self.format_key, self.options, report, purged, self._finish)
        return self._result

    def __iter__(self) -> Iterator[Sample]:
        return (sample for entry, sample in self._outgoing(None) if not entry.purged)

    def _outgoing(self, report: Report | None) -> Iterator[tuple[Entry, Sample]]:
        """Purged items are among them, so that a purge gives nobody another pseudonym."""
        is_ink = self.release.rules.source == "ink"
        for entry in self.entries:
            sample = replace(entry.sample, split=entry.split)
            if self.people and sample.provenance:
                provenance = self.people.provenance(sample.provenance)
                sample = replace(sample, provenance=provenance, tags=self.people.tags(sample.tags))
            if is_ink and (self.people or self.options.anonymous):
                sample = without_writer(sample, report)
            if self.without_test_truth and entry.split == "test":
                sample = without_truth(sample, is_ink=is_ink)
            yield entry, sample

    def _finish(self, output: Output) -> None:
        items, gaps, balance = self._listed(output)
        listing = self._manifest(items, gaps)
        for path, lines in manifest.split_lists(items).items():
            output.write(path, lines)
        title = format_named(self.format_key, self.release.domain).title
        in_force = (self.release.guideline_version, self.release.label_set_version)
        output.write(manifest.CARD_FILE, card.card(listing, title, balance, in_force))
        if listing.withdrawn:
            output.write(manifest.WITHDRAWN_FILE, card.withdrawal_notice(listing.withdrawn))
        checksums, output.checksums = output.checksums or {}, {}
        files = (File(path, checksums[path].size, checksums[path].sha256) for path in sorted(checksums))
        output.write_parts(names.MANIFEST_FILE, manifest.encoded(listing, files))
        written = output.checksums[names.MANIFEST_FILE]
        if written.size > manifest.MAX_MANIFEST_BYTES:
            limit = f"{manifest.MAX_MANIFEST_BYTES:,} bytes"
            raise InputError(f"Its manifest would exceed the limit of {limit}.", self.release.name)
        self._warn_of_names(items)
        left_out = tuple((gap.name, gap.reason) for gap in gaps)
        withheld = sum(item.truth_withheld for item in items)
        generated = sum(item.recipe is not None for item in items)
        self._result = Exported(written.sha256, len(items), left_out, withheld, generated)

    def _listed(self, output: Output) -> tuple[list[Item], list[Gap], dict[str, Counter[str]]]:
        images, left_out = defaultdict(list), dict(output.left_out)
        for name, image in output.shown:
            images[name].append(image)
        items, gaps = [], []
        balance: dict[str, Counter[str]] = defaultdict(Counter)
        self.report.progress.begin("Writing the manifest", self.release.size)
        for entry, sample in self._outgoing(self.report):
            self.report.progress.step()
            if entry.purged or sample.name in left_out:
                split, reason = cast(Split, entry.split), left_out.get(sample.name, PURGED)
                gaps.append(Gap(sample.name, split, "purge" if entry.purged else "format", reason))
                continue
            items.append(_item(entry, sample, images.pop(sample.name, []), self._recipe(entry, sample)))
            for element in sample.document.elements if sample.document else ():
                balance[_class_of(element)][entry.split] += 1
        return items, gaps, balance

    def _recipe(self, entry: Entry, sample: Sample) -> Made | None:
        if (recipe := entry.recipe) is None:
            return None
        by = self.people.of(recipe.by) if self.people else recipe.by
        if sample.withheld:
            # The seed would make the truth again, and the original has it.
            return Made(recipe.kind, by, {key: value for key, value in recipe.steps.items() if key != "seed"})
        was = recipe.original
        return Made(recipe.kind, by, recipe.steps, (was.dataset, was.item) if was else None)

    def _manifest(self, items: list[Item], gaps: list[Gap]) -> Manifest:
        release, gone, changes = self.release, self.release.withdrawal, self.changes
        person, text = (self.people.of, self.people.in_text) if self.people else (str, str)
        maker = person(release.maker)
        notes = text(release.notes)
        chosen = {name: value for name, value in asdict(self.options).items() if value}
        hidden = {"pseudonyms": bool(self.people), "without_test_truth": self.without_test_truth}
        return Manifest(
            dataset=release.dataset,
            release=release.name,
            withdrawn=Withdrawn(person(gone.member), _time(gone.time), text(gone.reason)) if gone else None,
            domain=release.domain,
            format=self.format_key,
            options={"images": self.options.images, **hidden, **chosen},
            made_by=maker,
            made=_time(release.time),
            notes=notes,
            licence=release.licence,
            guideline=release.guideline,
            language=release.labels.language,
            supersedes=Superseded(release.supersedes or "", **asdict(changes)) if changes else None,
            size=release.size,
            labels=tuple(structs.replace(label, picture=b"") for label in release.labels),
            gaps=tuple(gaps),
            items=tuple(items),
            files=(),
        )

    def _warn_of_names(self, items: list[Item]) -> None:
        """These are part of what was released, and a name may be an ordinary word in them."""
        if self.people:
            release, named = self.release, self.people.pattern().search
            texts = {
                "The dataset's name": release.dataset,
                "The release's name": release.name,
                "The guideline": release.guideline,
                "The licence": release.licence,
            }
            for where in (where for where, text in texts.items() if named(text)):
                self.report.warn("", f"{where} seems to name a person, and was left as it is.")
            for item in (item for item in items if named(item.name)):
                self.report.tally(item.name, "The item's name seems to name a person, and was left as it is.")


def _item(entry: Entry, sample: Sample, images: list[str], recipe: Made | None) -> Item:
    record = sample.provenance
    assert record
    approvals = (v for v in record.verdicts if v.standing and v.decision == "approve")
    digest = entry.sha256
    if sample.source is not entry.sample.source:
        # The original's digest would confirm a guess at what was taken out of it.
        digest = hashlib.sha256(load_source(sample) or b"").hexdigest()
    return Item(
        *(
            sample.name,
            cast(Split, entry.split),
            entry.revision,
            record.quorum,
            tuple(map(intern, record.authors)),
        ),
        validators=tuple(Approval(intern(verdict.validator), verdict.time) for verdict in approvals),
        submitted=entry.submitted,
        validated=entry.validated,
        source_sha256=digest,
        images=tuple(images),
        page=file_and_page(sample)[1],
        truth_withheld=sample.withheld,
        guideline_version=entry.guideline_version,
        label_set_version=entry.label_set_version,
        recipe=recipe,
    )


def _class_of(element: Element) -> str:
    if element.own_labels is None:
        return element.label or f"({element.kind} without a label)"
    return f"{element.kind}: {element.label}" if element.label else element.kind


def _time(time: datetime) -> str:
    return stamp(time.astimezone(UTC))
