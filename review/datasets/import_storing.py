"""Writes one planned batch of an import: images, items, revisions and their authors."""

from dataclasses import dataclass
from functools import partial

from annotators.core.document import Document
from annotators.core.report import Finding, Report
from annotators.core.samples import Sample
from review.datasets.import_planning import Step, content
from review.workflow import revisions
from review.workflow.datasets import Dataset
from review.workflow.items import document_at
from review.workflow.workspace import Actor, clean_text
from storage import blobs, drafts, history, items, members
from storage.items import NewItem
from storage.records import Item, folded
from storage.store import Transaction


@dataclass(frozen=True, slots=True)
class Writer:
    tx: Transaction
    actor: Actor
    dataset: Dataset
    submit: bool
    report: Report

    def write(self, steps: list[Step]) -> int:
        """Returns how many items it submitted."""
        tx, dataset_id = self.tx, self.dataset.id
        blobs.put(tx, {step.loaded.sha256: step.loaded.data for step in steps if step.brings_image})
        items.insert(tx, dataset_id, self.actor.member_id, [_new_item(s) for s in steps if s.fate == "added"])
        for step in steps:
            if step.fate == "replaced" and step.known:
                self._make_way(step.known, step)
        annotated = [(s, s.document) for s in steps if s.document and (s.changes or s.fate == "unchanged")]
        stored = items.named(tx, dataset_id, [step.name for step, _ in annotated])
        return sum(
            self._annotate(stored[step.name], self.dataset.labels.current(document), step)
            for step, document in annotated
        )

    def _make_way(self, item: Item, step: Step) -> None:
        tx, me = self.tx, self.actor.member_id
        if step.brings_image:
            if item.state != "open":
                reason = "The image was replaced. Check the annotations against the new one."
                history.add_reopening(tx, item.id, item.head, item.round + 1, me, "new-source", reason)
            history.add_event(
                tx, "new-source", me, f"was {item.source}", dataset_id=item.dataset_id, item_id=item.id
            )
            items.set_source(tx, item.id, _new_item(step))
            if (item.head and not step.document) or drafts.any_on(tx, item.id):
                self.report.tally(item.name, "There is work that was drawn on the earlier image. Check it.")
        elif item.state == "validated":
            reason = "An import replaced the annotations."
            history.add_reopening(tx, item.id, item.head, item.round + 1, me, "rework", reason)

    def _annotate(self, item: Item, document: Document, step: Step) -> bool:
        """Returns whether the item was submitted."""
        sample, number, submitted = step.loaded.sample, item.head, False
        if step.changes or self._awaits_submission(item, document):
            findings = revisions.check(self.dataset, item, document, partial(blobs.get, self.tx))
            submitted = self._may_submit(item, sample, findings)
            if step.changes or submitted:
                number += 1
                revisions.append(
                    *(self.tx, self.actor, self.dataset, item, number, document, findings),
                    submitted=submitted,
                    origin="imported",
                    notes=_notes(sample),
                )
        # Also for annotations that were there already: they may have come in a format without authors.
        if sample.provenance and sample.provenance.authors:
            self._credit(item, number, sample.provenance.authors)
        return submitted

    def _awaits_submission(self, item: Item, document: Document) -> bool:
        waiting = self.submit and item.state == "open" and not item.archived
        return waiting and content(document_at(self.tx, self.dataset, item, item.head)) == content(document)

    def _may_submit(self, item: Item, sample: Sample, findings: list[Finding]) -> bool:
        errors = revisions.errors_in(findings)
        for finding in findings:
            if finding.severity == "warning":
                self.report.tally(item.name, f"The checks warn of: {finding.code.replace('-', ' ')}")
        if errors and self.submit:
            self.report.error(item.name, f"Imported, but not submitted. {errors[0].message}")
        elif errors:
            self.report.warn(item.name, errors[0].message)
        if sample.partial and self.submit:
            self.report.error(item.name, "Not submitted, because only part of its annotations could be read.")
        return self.submit and not errors and not sample.partial

    def _credit(self, item: Item, number: int, authors: tuple[str, ...]) -> None:
        ids = {folded(member.name): member.id for member in members.all_members(self.tx)}
        names = list(filter(None, map(clean_text, authors)))
        enrolled = {ids[folded(name)]: name for name in names if folded(name) in ids}
        if number == item.head:
            recorded = history.of_items(self.tx, [item.id])[item.id]
            if all(revision.author_id != self.actor.member_id for revision in recorded.revisions):
                listed = {author.member_id for author in recorded.authors}
                known = set(map(folded, recorded.outside_authors))
                if new := [n for n in names if ids.get(folded(n)) not in listed and folded(n) not in known]:
                    message = f"The file names {', '.join(new)} as authors, who are not recorded here."
                    self.report.error(item.name, f"{message} Have a writer of the item import it.")
                return
            for member_id in {
                v.validator_id for v in recorded.verdicts if v.revision == number
            } & enrolled.keys():
                message = (
                    f"The file names {enrolled.pop(member_id)} as an author, but they have judged it here."
                )
                self.report.error(item.name, f"{message} Have it returned and submitted, then import again.")
        history.add_authors(self.tx, item.id, number, enrolled, "named")
        history.add_outside_authors(self.tx, item.id, number, (n for n in names if folded(n) not in ids))


def _new_item(step: Step) -> NewItem:
    sample = step.loaded.sample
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
