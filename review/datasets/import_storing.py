"""Writes one planned batch of an import: images, items, revisions, their authors, and tags."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Finding, Report
from annotators.core.samples import Sample
from annotators.core.suggestions import lowest_confidence
from review.datasets.import_authors import Credit
from review.datasets.import_planning import Step, content
from review.datasets.import_request import ImportRequest
from review.workflow import revisions, tags
from review.workflow.datasets import Dataset
from review.workflow.items import document_at
from review.workflow.sources import CARRIED
from review.workflow.workspace import Actor
from storage import blobs, bulk, history, items, predictions
from storage import tags as stored_tags
from storage.history import NewRevision, SummaryRow
from storage.items import NewItem
from storage.predictions import PREDICTED, Prediction
from storage.records import Item
from storage.store import Transaction


@dataclass(frozen=True, slots=True)
class Writer:
    tx: Transaction
    actor: Actor
    dataset: Dataset
    request: ImportRequest
    report: Report
    # These wait, to be written together.
    _revisions: list[tuple[NewRevision, list[SummaryRow]]] = field(default_factory=list)
    _predictions: list[tuple[int, Prediction]] = field(default_factory=list)

    def write(self, steps: list[Step], credits: Mapping[str, Credit]) -> int:
        """For one call. Returns how many items it submitted."""
        tx, dataset_id = self.tx, self.dataset.id
        bulk.expect_many_rows(tx)
        blobs.put(tx, {step.loaded.sha256: step.loaded.data for step in steps if step.brings_image})
        items.insert(tx, dataset_id, self.actor.member_id, [_new_item(s) for s in steps if s.fate == "added"])
        for step in steps:
            if step.fate == "replaced" and step.known:
                self._make_way(step.known, step)
        taken = [step for step in steps if step.changes or step.fate == "unchanged"]
        stored = items.named(
            tx, dataset_id, [s.name for s in taken if s.document or s.carried or s.sample.tags]
        )
        submitted = 0
        for step in taken:
            if step.carried:
                self._carry(stored[step.name], step.carried)
            elif step.document and self.request.model:
                self._predict(stored[step.name], self.dataset.labels.current(step.document), step)
            elif step.document:
                submitted += self._annotate(
                    stored[step.name], self.dataset.labels.current(step.document), step
                )
        history.add_revisions(tx, self._revisions)
        for number, prediction in self._predictions:
            predictions.add(tx, dataset_id, number, self.actor.member_id, prediction)
        for step in taken:
            if step.document and (credit := credits.get(step.name)):
                item = stored[step.name]
                history.add_authors(tx, item.id, item.head + step.changes, credit.members, "named")
                if credit.outsiders:
                    history.add_outside_authors(tx, item.id, item.head + step.changes, credit.outsiders)
        if not self.request.model:
            self._tag({stored[step.name]: step for step in taken if step.sample.tags})
        return submitted

    def _make_way(self, item: Item, step: Step) -> None:
        tx, me = self.tx, self.actor.member_id
        if change := step.replacement:
            if item.state != "open":
                what = "image" if self.dataset.rules.source == "image" else "ink"
                reason = f"The {what} was replaced. Check the annotations against the new one."
                history.add_reopening(tx, item.id, item.head, item.round + 1, me, "new-source", reason)
            history.add_event(
                tx, "new-source", me, change.detail, dataset_id=item.dataset_id, item_id=item.id
            )
            items.set_source(tx, item.id, _new_item(step))
        elif item.state == "validated":
            reason = "An import replaced the annotations."
            history.add_reopening(tx, item.id, item.head, item.round + 1, me, "rework", reason)

    def _carry(self, item: Item, document: Document) -> None:
        """A prediction that nobody has touched stays one."""
        earlier = predictions.current(self.tx, [item.id]).get(item.id)
        notes = f"The elements of revision {item.head}, scaled or turned to fit the new image."
        self._append(item, document, self._findings(item, document), PREDICTED if earlier else CARRIED, notes)
        if earlier:
            self._predictions.append((item.head + 1, earlier))

    def _predict(self, item: Item, document: Document, step: Step) -> None:
        if not step.changes:
            return
        findings = [one for one in self._checked(item, document, step) if one.code != "pending"]
        for code in dict.fromkeys(one.code for one in revisions.errors_in(findings)):
            self.report.tally(item.name, f"A designer will have to mend: {code.replace('-', ' ')}")
        self._append(item, document, findings, PREDICTED, _notes(step.sample))
        lowest = lowest_confidence(document.elements)
        new = Prediction(item.id, self.request.model, 1.0 if lowest is None else lowest)
        self._predictions.append((item.head + 1, new))

    def _annotate(self, item: Item, document: Document, step: Step) -> bool:
        """Returns whether the item was submitted."""
        if not (step.changes or self._awaits_submission(item, document)):
            return False
        findings = self._checked(item, document, step)
        submitted = self._may_submit(item, step.sample, findings)
        if step.changes or submitted:
            self._append(item, document, findings, "imported", _notes(step.sample), submitted=submitted)
        return submitted

    def _checked(self, item: Item, document: Document, step: Step) -> list[Finding]:
        """What was found ahead of time counts only if all that it rests on still holds."""
        early, sample = step.loaded.checked, step.sample
        same = (item.source, item.width, item.height) == (step.loaded.sha256, sample.width, sample.height)
        if early and same and early.document is step.document and early.labels == self.dataset.labels:
            return early.findings
        return self._findings(item, document)

    def _findings(self, item: Item, document: Document) -> list[Finding]:
        return revisions.check(self.dataset, item, document, partial(blobs.get, self.tx))

    def _append(
        self,
        item: Item,
        document: Document,
        findings: list[Finding],
        origin: str,
        notes: str,
        *,
        submitted: bool = False,
    ) -> None:
        about = (self.actor, self.dataset, item, item.head + 1, document)
        new = revisions.revision_of(*about, submitted=submitted, origin=origin, notes=notes)
        self._revisions.append((new, revisions.summary(document, findings)))

    def _awaits_submission(self, item: Item, document: Document) -> bool:
        waiting = self.request.submit and item.state == "open" and not item.archived
        return waiting and content(document_at(self.tx, self.dataset, item, item.head)) == content(document)

    def _may_submit(self, item: Item, sample: Sample, findings: list[Finding]) -> bool:
        errors, submit = revisions.errors_in(findings), self.request.submit
        for finding in findings:
            if finding.severity == "warning":
                self.report.tally(item.name, f"The checks warn of: {finding.code.replace('-', ' ')}")
        if errors and submit:
            self.report.error(item.name, f"Imported, but not submitted. {errors[0].message}")
        elif errors:
            self.report.warn(item.name, errors[0].message)
        if sample.partial and submit:
            self.report.error(item.name, "Not submitted, because only part of its annotations could be read.")
        return submit and not errors and not sample.partial

    def _tag(self, steps: Mapping[Item, Step]) -> None:
        """A value that the team has given stays, unless the import is to replace things."""
        if not steps:
            return
        had, new = (
            stored_tags.of_items(self.tx, [one.id for one in steps]),
            defaultdict[str, dict[int, str]](dict),
        )
        for item, step in steps.items():
            own = dict(had.get(item.id, ()))
            for stated, text in step.sample.tags:
                try:
                    name, value = tags.tag_name(stated), tags.tag_value(text)
                except InputError as error:
                    self.report.error(item.name, f"A tag was not imported. {error.message}")
                    continue
                if name == tags.SPLIT or own.get(name) == value:
                    continue
                if name in own and not self.request.replace:
                    self.report.tally(item.name, f"The tag “{name}” has another value here, which stays.")
                else:
                    new[name][item.id] = value
        for name, by_item in new.items():
            tags.put(self.tx, name, by_item)


def _new_item(step: Step) -> NewItem:
    sample = step.sample
    page = sample.source.page if sample.source else 0
    return NewItem(step.name, step.loaded.sha256, page, sample.width, sample.height)


def _notes(sample: Sample) -> str:
    lines = ["Only part of the file's annotations could be read."] if sample.partial else []
    if provenance := sample.provenance:
        if provenance.authors:
            lines.append(f"The file names its authors as: {', '.join(provenance.authors)}.")
        for verdict in provenance.verdicts:
            reason = f": {verdict.reason}" if verdict.reason else ""
            lines.append(
                f"Imported, not counted: {verdict.decision} by {verdict.validator}, {verdict.time}{reason}"
            )
    return "\n".join(lines)
