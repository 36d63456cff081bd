"""The versions of a dataset's guideline and labels, how they differ, and what a member has yet to see."""

from contextlib import suppress
from datetime import datetime
from typing import Final

from msgspec import Struct

from annotators.core import label_changes
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from review.workflow import datasets, guidelines
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.text_changes import Line, changed_lines
from review.workflow.workspace import Actor, Workspace
from storage import datasets as stored
from storage import members, versions
from storage.store import Transaction
from storage.versions import Versioned, Versions

KINDS: Final[tuple[Versioned, ...]] = ("guideline", "label_set")
TITLES: Final[dict[Versioned, str]] = {"guideline": "guideline", "label_set": "labels"}


class Version(Struct, frozen=True):
    of: Versioned
    number: int
    member: str
    time: datetime
    # How many items stand validated under it.
    validated: int


class Rules(Struct, frozen=True):
    guideline: str
    pictures: dict[str, bytes]
    labels: LabelSet


class Changes(Struct, frozen=True):
    since: Versions
    until: Versions
    labels: list[str]
    guideline: list[Line]
    # Those that the changed lines show.
    pictures: dict[str, bytes]


def in_force(dataset: Dataset) -> Versions:
    return Versions(dataset.label_set_version, dataset.guideline_version)


def history(workspace: Workspace, dataset: Dataset, of: Versioned) -> list[Version]:
    """Oldest first."""
    with workspace.store.reading() as tx:
        names = members.names(tx)
        counts = versions.validated(tx, of, dataset.id)
        written = versions.written(tx, of, dataset.id)
    return [Version(of, number, names[by], time, counts.get(number, 0)) for number, by, time in written]


def rules_at(workspace: Workspace, dataset: Dataset, at: Versions) -> Rules:
    with workspace.store.reading() as tx:
        text, labels = _read(tx, dataset, at)
        return Rules(text, guidelines.pictures(tx, dataset.id, text), labels)


def changes(workspace: Workspace, dataset: Dataset, since: Versions, until: Versions) -> Changes:
    """Version 0 is the empty one before the first."""
    if since.label_set > until.label_set or since.guideline > until.guideline:
        raise InputError("Name the earlier version first.", dataset.name)
    with workspace.store.reading() as tx:
        (old_text, old_labels), (text, labels) = _read(tx, dataset, since), _read(tx, dataset, until)
    lines = changed_lines(old_text, text)
    shown = "\n".join(line.text for line in lines if line.kind in ("added", "removed"))
    with workspace.store.reading() as tx:
        pictures = guidelines.pictures(tx, dataset.id, shown)
    return Changes(since, until, label_changes.differences(old_labels, labels), lines, pictures)


def last_seen(actor: Actor, dataset: Dataset, present_at: Versions | None = None) -> Versions:
    """The versions that the member knows. They differ from those in force if there is news.

    Those that the member was last shown count, or else those that they last worked under. A window that
    has been open since `present_at` says so. A member knows the versions that they wrote themselves.
    """
    now = in_force(dataset)
    if now == (1, 1):
        return now
    with actor.reading() as tx:
        shown = versions.briefed(tx, dataset.id, actor.member_id)
        if shown and shown.label_set >= now.label_set and shown.guideline >= now.guideline:
            return now
        others = {
            of: [number for number, by, _ in versions.written(tx, of, dataset.id) if by != actor.member_id]
            for of in KINDS
        }
        if not any(number > 1 for numbers in others.values() for number in numbers):
            return now
        worked = None if shown else versions.last_worked(tx, dataset.id, actor.member_id)
    seen = shown or min(filter(None, (worked, present_at)), default=None)
    if seen is None:
        return now
    if shown is None and (worked or seen != now):
        # Or their next revision would pass for having read the news.
        mark_seen(actor, dataset, seen)

    def known(of: Versioned) -> int:
        unread = (number - 1 for number in others[of] if number > getattr(seen, of))
        return int(min(getattr(now, of), *unread, getattr(now, of)))

    return Versions(known("label_set"), known("guideline"))


def mark_seen(actor: Actor, dataset: Dataset, seen: Versions) -> None:
    # A deactivated member can only read, and has no work that the news could matter to.
    with suppress(Refused), actor.writing(dataset.name) as tx:
        versions.brief(tx, dataset.id, actor.member_id, seen)


def subject(since: Versions, until: Versions) -> str:
    """Such as "guideline and labels"; empty if they are the same."""
    return " and ".join(TITLES[of] for of in KINDS if getattr(since, of) != getattr(until, of))


def _read(tx: Transaction, dataset: Dataset, at: Versions) -> tuple[str, LabelSet]:
    latest = stored.get(tx, dataset.id)
    for of in KINDS:
        if not 0 <= (number := getattr(at, of)) <= (most := getattr(latest, f"{of}_version")):
            message = f"There is no version {number} of the {TITLES[of]}. The latest is {most}."
            raise InputError(message, dataset.name)
    text = stored.body(tx, "guideline", dataset.id, at.guideline) if at.guideline else ""
    return text, datasets.labels_at(tx, dataset.id, at.label_set) if at.label_set else LabelSet()
