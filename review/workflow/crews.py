"""A dataset's own designers and validators. They limit who writes; every member can still read."""

from collections.abc import Collection, Iterable, Mapping
from typing import Final, TypeAlias

from annotators.core.errors import InputError
from review.workflow import assigning
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor, Workspace
from storage import crews, members, procedures
from storage.crews import Duty
from storage.records import Member
from storage.store import Transaction

DUTIES: Final[tuple[Duty, ...]] = ("designer", "validator")
# The ids named for each duty. None named means everyone who holds the role.
Crew: TypeAlias = Mapping[Duty, frozenset[int]]


def crew_of(workspace: Workspace, dataset_id: int) -> Crew:
    return workspace.store.at_once(lambda tx: _crew(tx, dataset_id))


def name_crew(
    actor: Actor,
    dataset: Dataset,
    *,
    designers: Collection[int] | None = None,
    validators: Collection[int] | None = None,
) -> Crew:
    """An admin's change, on record. None leaves a duty as it is, and no ids open it to everyone.

    Whoever is left out hands over their drafts and assignments. Their revisions and verdicts stand.
    """
    with actor.writing(dataset.name) as tx:
        actor.require(tx, "admin")
        everyone, before = {one.id: one for one in members.all_members(tx)}, _crew(tx, dataset.id)
        for duty, wanted in zip(DUTIES, (designers, validators), strict=True):
            if wanted is None or frozenset(wanted) == before[duty]:
                continue
            for member_id in set(wanted) - before[duty]:
                _check(everyone.get(member_id), duty)
            if duty == "designer" and wanted:
                left_out = everyone.keys() - set(wanted)
                assigning.hand_over(tx, actor, crews.begun_in(tx, dataset.id, left_out))
            crews.add(tx, dataset.id, duty, set(wanted), actor.member_id)
        idle = [
            one.id
            for one in members.all_members(tx)
            if one.barred and not any(one.may(duty, dataset.id) for duty in DUTIES)
        ]
        freed = ({"item": item_id, "member": None} for item_id in crews.assigned_in(tx, dataset.id, idle))
        procedures.ASSIGN.run(tx, actor.member_id, *freed)
        return _crew(tx, dataset.id)


def shortfall(dataset: Dataset, designers: Collection[Member], validators: Collection[Member]) -> str:
    """A warning about those who would do the work, if they cannot finish it."""
    if not designers:
        return "Nobody can draw in this dataset."
    if len(validators) < dataset.quorum:
        return (
            f"The quorum is {dataset.quorum}, and only {len(validators)} can judge, so items will be stuck."
        )
    if len(validators) == dataset.quorum and (both := [one.name for one in validators if one in designers]):
        return f"The quorum needs every validator, so work by {' or '.join(both)} will be stuck."
    return ""


def serving(everyone: Iterable[Member], duty: Duty, dataset_id: int) -> list[Member]:
    return [one for one in everyone if one.may(duty, dataset_id)]


def _crew(tx: Transaction, dataset_id: int) -> Crew:
    named = {one.role: one.member_ids for one in crews.namings(tx) if one.dataset_id == dataset_id}
    return {duty: named.get(duty, frozenset()) for duty in DUTIES}


def _check(member: Member | None, duty: Duty) -> None:
    if member is None:
        raise InputError("There is no such member.")
    if not member.active:
        raise InputError("This member is deactivated. Activate them first.", member.name)
    if duty not in member.roles:
        raise InputError(f"This member lacks the {duty} role. Give it to them first.", member.name)
