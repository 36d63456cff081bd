"""Who becomes an author by an import, and who is then left to judge.

A mapping only ever adds authors. A member who has the name in the files stays one, and a name that is
nobody's stays on record, so that enrolling it later makes an author too.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from annotators.core.errors import InputError
from annotators.core.report import Report
from annotators.core.samples import Sample
from review.datasets.import_planning import Step
from review.datasets.import_request import FoundAuthor, ImportResult
from review.workflow.workspace import Actor, clean_text
from storage import history, members
from storage.history import History
from storage.records import Item, Member, folded
from storage.store import Transaction


class Credit(NamedTuple):
    # By id, each with the name that the files have for them.
    members: dict[int, str]
    outsiders: list[str]


class Authors:
    def __init__(
        self, actor: Actor, mapping: Mapping[str, str], result: ImportResult, report: Report
    ) -> None:
        self._actor, self._result, self._report = actor, result, report
        self._typed = {folded(clean_text(name)): name for name, member in mapping.items() if member.strip()}
        self._mapped = {key: actor.workspace.member_named(mapping[name]) for key, name in self._typed.items()}
        self._everyone = actor.workspace.members()

    def check(self, samples: Iterable[Sample]) -> None:
        """Before anything is written: a misspelt name would leave its bearer free to judge."""
        if not self._mapped:
            return
        self._report.progress.begin("Looking for the authors")
        found = {folded(name): name for sample in samples for name in _names(sample)}
        unused = [name for key, name in self._typed.items() if key not in found]
        if unused and (not found or not all(map(self._members_for, found.values()))):
            named = f"They name: {', '.join(found.values())}." if found else "Only xml names authors."
            raise InputError(f"The files name no author “{unused[0]}”. {named}")

    def plan(self, tx: Transaction, dataset_id: int, quorum: int, steps: Sequence[Step]) -> dict[str, Credit]:
        """By item. It also counts, for the result, who can still judge."""
        self._everyone = members.all_members(tx)
        taken = [step for step in steps if step.revises or (step.fate == "unchanged" and _names(step.sample))]
        revised = [step.known.id for step in taken if step.known and step.known.head]
        recorded = history.of_items(tx, revised) if revised else {}
        validators = [one for one in self._everyone if one.may("validator", dataset_id)]
        judging, credits = self._result.judging, {}
        judging.quorum = quorum
        for step in taken:
            past = recorded.get(step.known.id if step.known else 0, History())
            credit = self._credit(step.sample)
            if step.known and not step.revises:
                credit = self._added_later(step.known, past, credit)
            credits[step.name] = credit
            if step.revises:
                authors = {self._actor.member_id, *credit.members, *(one.member_id for one in past.authors)}
                left = [one.name for one in validators if one.id not in authors]
                judging.items += 1
                judging.judges.update(left)
                judging.stuck += len(left) < quorum
        for name in (name for step in steps for name in _names(step.sample)):
            count = self._result.authors[name].items if name in self._result.authors else 0
            self._result.authors[name] = FoundAuthor(
                count + 1, tuple(m.name for m in self._members_for(name))
            )
        return credits

    def finish(self) -> None:
        if sum(one.active for one in self._everyone) > 1:
            for name in (name for name, found in self._result.authors.items() if not found.members):
                self._report.warn(
                    name,
                    "This author is no member. If it is a member's other name, map it (--map-author), "
                    "or they could judge their own work.",
                )

    def _members_for(self, name: str) -> list[Member]:
        mapped = self._mapped.get(folded(name))
        return [m for m in self._everyone if folded(m.name) == folded(name) or (mapped and m.id == mapped.id)]

    def _credit(self, sample: Sample) -> Credit:
        names, enrolled = _names(sample), {folded(one.name) for one in self._everyone}
        return Credit(
            {member.id: name for name in names for member in self._members_for(name)},
            [name for name in names if folded(name) not in enrolled],
        )

    def _added_later(self, item: Item, past: History, credit: Credit) -> Credit:
        """For annotations that are there already: they may have come in a format without authors."""
        listed, known = {one.member_id for one in past.authors}, set(map(folded, past.outside_authors))
        new = {member_id: name for member_id, name in credit.members.items() if member_id not in listed}
        if all(revision.author_id != self._actor.member_id for revision in past.revisions):
            if names := {*new.values(), *(one for one in credit.outsiders if folded(one) not in known)}:
                message = f"The file names {', '.join(sorted(names))} as authors, who are not recorded here."
                self._report.error(item.name, f"{message} Have a writer of the item import it.")
            return Credit({}, [])
        for member_id in {v.validator_id for v in past.verdicts if v.revision == item.head} & new.keys():
            message = f"The file names {new.pop(member_id)} as an author, but they have judged it here."
            self._report.error(item.name, f"{message} Have it returned and submitted, then import again.")
        return Credit(new, credit.outsiders)


def _names(sample: Sample) -> list[str]:
    stated = sample.provenance.authors if sample.provenance and sample.document else ()
    return list(dict.fromkeys(filter(None, map(clean_text, stated))))
