"""Datasets and their rules: labels, guideline and quorum."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

import msgspec

from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.guideline import Pictures
from annotators.core.labels import Label, LabelSet, colour_for
from annotators.domains import domain_named
from review.workflow import guidelines
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace, clean_name, clean_text
from storage import datasets, history, items
from storage.records import DatasetRow, Item, State, folded
from storage.store import Transaction

DEFAULT_QUORUM: Final = 2
MAX_QUORUM: Final = 99


@dataclass(frozen=True, slots=True)
class Dataset(DatasetRow):
    labels: LabelSet
    guideline: str

    @property
    def rules(self) -> Domain:
        return domain_named(self.domain)


def load(tx: Transaction, dataset_id: int) -> Dataset:
    return _completed(tx, datasets.get(tx, dataset_id))


def load_to_change(tx: Transaction, dataset_id: int) -> Dataset:
    datasets.lock(tx, dataset_id)
    return load(tx, dataset_id)


def with_item(tx: Transaction, item_id: int) -> tuple[Dataset, Item]:
    row, item = datasets.with_item(tx, item_id)
    return _completed(tx, row), item


def _completed(tx: Transaction, row: DatasetRow) -> Dataset:
    return Dataset(
        **{name: getattr(row, name) for name in DatasetRow.__dataclass_fields__},
        labels=labels_at(tx, row.id, row.label_set_version),
        guideline=datasets.body(tx, "guideline", row.id, row.guideline_version),
    )


def labels_at(tx: Transaction, dataset_id: int, version: int) -> LabelSet:
    return _parse_labels(datasets.body(tx, "label_set", dataset_id, version))


def all_datasets(workspace: Workspace) -> list[Dataset]:
    return workspace.store.at_once(lambda tx: [_completed(tx, row) for row in datasets.all_datasets(tx)])


def find(workspace: Workspace, name: str) -> Dataset | None:
    return next((one for one in all_datasets(workspace) if folded(one.name) == folded(name.strip())), None)


def named(workspace: Workspace, name: str) -> Dataset:
    dataset = find(workspace, name)
    if dataset is None:
        names = ", ".join(one.name for one in all_datasets(workspace))
        known = f"The datasets are: {names}." if names else "Import a folder to make one."
        raise InputError(f"There is no dataset “{name}”. {known}")
    return dataset


def counts(workspace: Workspace, dataset_id: int, *, archived: bool = False) -> dict[State, int]:
    with workspace.store.reading() as tx:
        return items.counts(tx, dataset_id, archived=archived)


def create(
    actor: Actor,
    name: str,
    domain: str = "boxes",
    *,
    quorum: int = DEFAULT_QUORUM,
    labels: LabelSet | None = None,
    guideline: str | None = None,
    licence: str = "",
    pictures: Pictures | None = None,
) -> Dataset:
    """Without labels or a guideline, it starts with the domain's."""
    name, rules = clean_name(name, "A dataset"), domain_named(domain)
    labels = rules.labels if labels is None else labels
    guideline = rules.guideline if guideline is None else guideline
    _check_grammar(rules, labels)
    check_quorum(quorum)
    with actor.writing(name) as tx:
        actor.require(tx, "contributor")
        if any(folded(row.name) == folded(name) for row in datasets.all_datasets(tx)):
            raise InputError("There is a dataset of this name already.", name)
        created = datasets.insert(tx, name, rules.key, quorum, clean_text(licence), actor.member_id)
        datasets.add_version(tx, "label_set", created, 1, _encode_labels(labels), actor.member_id)
        datasets.add_version(tx, "guideline", created, 1, clean_text(guideline), actor.member_id)
        guidelines.store_pictures(tx, created, actor.member_id, guideline, pictures or {})
        history.add_event(tx, "create", actor.member_id, str(quorum), dataset_id=created)
        return load(tx, created)


def revise(
    actor: Actor,
    seen: Dataset,
    *,
    labels: LabelSet | None = None,
    guideline: str | None = None,
    quorum: int | None = None,
    licence: str | None = None,
    pictures: Pictures | None = None,
) -> Dataset:
    """An admin's change, on record. A new quorum holds for revisions submitted from now on.

    `pictures` are those that the guideline names and the dataset may not have yet.
    """
    with actor.writing(seen.name) as tx:
        actor.require(tx, "admin")
        now = load_to_change(tx, seen.id)
        new_labels = labels is not None and labels != seen.labels
        new_guideline = guideline is not None and clean_text(guideline) != seen.guideline
        if (new_labels and now.labels != seen.labels) or (new_guideline and now.guideline != seen.guideline):
            raise Refused(
                "stale", seen.name, "Someone else changed this meanwhile. Look at their change first."
            )
        if new_labels and labels is not None:
            _check_names_kept(now.labels, labels)
            _check_grammar(now.rules, labels)
            store_labels(tx, actor, now, labels)
        if guideline is not None and (new_guideline or pictures):
            guidelines.store_pictures(tx, now.id, actor.member_id, guideline, pictures or {})
        if new_guideline and guideline is not None:
            guidelines.check_length(guideline)
            version = now.guideline_version + 1
            datasets.add_version(tx, "guideline", now.id, version, clean_text(guideline), actor.member_id)
            history.add_event(tx, "guideline", actor.member_id, f"version {version}", dataset_id=now.id)
        if quorum is not None and quorum != now.quorum:
            check_quorum(quorum)
            history.add_event(tx, "quorum", actor.member_id, str(quorum), dataset_id=now.id)
            datasets.update(tx, now.id, quorum=quorum)
        if licence is not None and clean_text(licence) != now.licence:
            history.add_event(tx, "licence", actor.member_id, clean_text(licence), dataset_id=now.id)
            datasets.update(tx, now.id, licence=clean_text(licence))
        return load(tx, now.id)


def label_name(typed: str) -> str:
    return clean_name(typed, "A label")


def add_label(actor: Actor, dataset_id: int, name: str, *, has_text: bool = False) -> Dataset:
    """For a name typed under a shape. Someone working alone is always the admin."""
    name = label_name(name)
    with actor.writing() as tx:
        actor.require(tx, "admin")
        now = load_to_change(tx, dataset_id)
        return store_labels(
            tx, actor, now, now.labels.merged([Label(name, colour_for(len(now.labels)), (), has_text)])
        )


def store_labels(tx: Transaction, actor: Actor, now: Dataset, labels: LabelSet) -> Dataset:
    if labels == now.labels:
        return now
    version = now.label_set_version + 1
    datasets.add_version(tx, "label_set", now.id, version, _encode_labels(labels), actor.member_id)
    history.add_event(tx, "labels", actor.member_id, f"version {version}", dataset_id=now.id)
    return load(tx, now.id)


def set_archived(actor: Actor, dataset: Dataset, archived: bool) -> None:
    with actor.writing(dataset.name) as tx:
        actor.require(tx, "admin", *(("contributor",) if dataset.created_by == actor.member_id else ()))
        history.add_event(tx, "archive" if archived else "restore", actor.member_id, dataset_id=dataset.id)
        datasets.update(tx, dataset.id, archived=archived)


def check_quorum(quorum: int) -> None:
    if not 1 <= quorum <= MAX_QUORUM:
        raise InputError(f"The quorum must be between 1 and {MAX_QUORUM}.")


def _check_names_kept(before: LabelSet, after: LabelSet) -> None:
    """Stored documents may hold any name that a label ever had, so each must keep its meaning."""
    for label in before:
        heir = after.get(label.name)
        if heir is None:
            raise InputError(f"The label “{label.name}” can be retired or renamed, but not removed.")
        for name in label.former_names:
            if after.get(name) != heir:
                raise InputError(f"“{name}” is a former name of “{heir.name}”, and has to stay so.")


def language_tag(typed: str) -> str:
    """As it is stored: empty for none, and several joined by "+", the main one first."""
    parts = [one.strip().replace("_", "-").partition("-") for one in re.split("[+,]", typed)]
    tags = [first.lower() + dash + rest for first, dash, rest in parts]
    if typed.strip() and not all(re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{1,8}){0,6}", tag) for tag in tags):
        raise InputError(f"“{typed}” is no language tag. Give one such as hi, ta, sa-Deva or hi+en.")
    return "+".join(dict.fromkeys(tags))


def _check_grammar(rules: Domain, labels: LabelSet) -> None:
    if labels.grammar and rules.check_grammar is None:
        raise InputError(f"A dataset of {rules.key} cannot have a grammar.")
    if labels.grammar and rules.check_grammar:
        rules.check_grammar(labels.grammar)


def _encode_labels(labels: LabelSet) -> str:
    labels.validate()
    return msgspec.json.encode(labels).decode()


@lru_cache(maxsize=16)
def _parse_labels(body: str) -> LabelSet:
    return msgspec.json.decode(body, type=LabelSet)
