"""A workspace. Only `Dataset.attach` changes one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from annotators.core.report import Report
from annotators.core.samples import Collection, Source
from review.datasets import exporting, predicting, releases, splits
from review.datasets.import_request import ImportRequest
from review.workflow import datasets, saved_filters, workspace
from truthmark._errors import Error, Finding, raise_errors, translated, warn_of
from truthmark._items import Item, Label, loading_through, public_labels
from truthmark._predictions import Attachment, Predictions, attach


def open(path: str | os.PathLike[str], password: str | None = None) -> "Workspace":
    """Opens a workspace file or a postgresql:// URL. Use it in a `with` statement, or close it."""
    with translated():
        return Workspace(workspace.Workspace.open(os.fspath(path), password))


class Workspace:
    def __init__(self, inner: workspace.Workspace) -> None:
        self._inner = inner
        self._closed = False
        # A loop over items that was left early still holds its snapshot.
        self._snapshots: set[ExitStack] = set()

    def __repr__(self) -> str:
        return f"<truthmark.Workspace {self._inner.location!r}>"

    @property
    def datasets(self) -> tuple["Dataset", ...]:
        """Without the archived ones, which `dataset` still finds by name."""
        with translated():
            return tuple(
                Dataset(self, one) for one in datasets.all_datasets(self._open()) if not one.archived
            )

    def dataset(self, name: str) -> "Dataset":
        with translated():
            return Dataset(self, datasets.named(self._open(), name))

    def close(self) -> None:
        self._closed = True
        while self._snapshots:
            self._snapshots.pop().close()
        self._inner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _open(self) -> workspace.Workspace:
        if self._closed:
            raise Error(f"{self._inner.location}: The workspace is closed. Use its items while it is open.")
        return self._inner

    def _load(self, source: Source) -> bytes:
        self._open()
        return source.load()


class Dataset:
    """Its name, domain and labels are as they were when it was looked up."""

    def __init__(self, owner: Workspace, inner: datasets.Dataset) -> None:
        self._owner, self._inner = owner, inner

    def __repr__(self) -> str:
        return f"<truthmark.Dataset {self.name!r}>"

    @property
    def name(self) -> str:
        return self._inner.name

    @property
    def domain(self) -> str:
        return self._inner.domain

    @property
    def labels(self) -> tuple[Label, ...]:
        """In class order."""
        return public_labels(self._inner.labels)

    def counts(self) -> dict[str, int]:
        """How many items are "open", "in-review", "returned" and "validated"."""
        with translated():
            return {str(k): v for k, v in datasets.counts(self._owner._open(), self._inner.id).items()}

    @property
    def releases(self) -> tuple["Release", ...]:
        """Oldest first, the withdrawn ones too."""
        with translated():
            return tuple(
                Release(self._owner, one) for one in releases.all_of(self._owner._open(), self._inner)
            )

    def release(self, name: str) -> "Release":
        with translated():
            return Release(self._owner, releases.named(self._owner._open(), self._inner, name))

    def items(self, include_unvalidated: bool = False, *, filter: str | None = None) -> Iterator[Item]:
        """What an export would hold, one item at a time in page order, all as of one moment.

        That is the validated items, or on request every item's latest revision. Those answered
        "unusable" are left out, with a warning. `filter` names a saved filter.
        """
        owner, selection = self._owner, exporting.Selection(self._inner.id, include_unvalidated)
        with translated(), ExitStack() as held:
            if filter is not None:
                saved = saved_filters.named(owner._open(), self._inner, filter)
                selection = replace(selection, criteria=saved.criteria)
            owner._snapshots.add(held)
            held.callback(owner._snapshots.discard, held)
            collection, contents = held.enter_context(exporting.snapshot(owner._open(), selection, Report()))
            unusable = [name for name, reason in contents.left_out if reason == exporting.UNUSABLE]
            if unusable:
                where = ", ".join(unusable[:5]) + (", …" if len(unusable) > 5 else "")
                message = f"Left out {len(unusable):,} marked unusable."
                warn_of([Finding(severity="warning", where=where, message=message)])
            origin = replace(collection, samples=())
            for sample in collection.samples:
                yield Item(loading_through(owner._load, sample), origin)
                owner._open()

    def unannotated(self) -> Iterator[Item]:
        """The items that `attach` would take, as bare sources: those that hold no human work."""
        owner, origin = self._owner, Collection(self.domain, (), self._inner.labels, self.name)
        with translated():
            found = predicting.unannotated(owner._open(), self._inner)
        for sample in found:
            yield Item(loading_through(owner._load, sample), origin)

    def attach(
        self,
        predictions: Predictions,
        model: str,
        *,
        min_confidence: float | None = None,
        labels: Mapping[str, str | None] | None = None,
        member: str | None = None,
        coco_ids: str | os.PathLike[str] | None = None,
        dry_run: bool = False,
        strict: bool = True,
    ) -> Attachment:
        """Puts a model's output on the items that hold no human work, for designers to check.

        `predictions` maps item names to Predictions, or is a file, folder or zip, or items from `read`.
        `labels` maps the model's labels to the dataset's, or to None to leave those out. `member` is
        the designer who acts: they become an author, and can no longer judge these items.

        Raises Error, after attaching the rest, if some could not be read or matched; with `strict=False`
        that only warns.
        """
        report = Report()
        with translated(report):
            inner = self._owner._open()
            request = ImportRequest(
                self.name,
                preview=dry_run,
                model=workspace.clean_name(model, "A model"),
                min_confidence=None if min_confidence is None else float(min_confidence),
                labels={str(old): new or "" for old, new in (labels or {}).items()},
            )
            ids = None if coco_ids is None else Path(coco_ids)
            done = attach(_acting(inner, member), self._inner, predictions, request, ids, report)
        if strict:
            rest = "" if dry_run else f"The other {len(done.attached):,} were attached. "
            raise_errors(done.findings, f"{rest}Pass strict=False to go on in spite of this.")
        warn_of(done.findings)
        return done


def _acting(inner: workspace.Workspace, name: str | None) -> workspace.Actor:
    active = [one.name for one in inner.members() if one.active]
    if chosen := name or inner.login or (active[0] if len(active) == 1 else None):
        return inner.acting_as(chosen)
    raise Error(f"Say who attaches them with member=NAME. The members are: {', '.join(active)}.")


class Release:
    """Validated items with their labels, guideline, licence and splits, as they were frozen."""

    def __init__(self, owner: Workspace, inner: releases.Release) -> None:
        self._owner, self._inner = owner, inner
        self.name: str = inner.name
        self.time: datetime = inner.time
        self.notes: str = inner.notes
        self.licence: str = inner.licence
        self.guideline: str = inner.guideline
        self.labels: tuple[Label, ...] = public_labels(inner.labels)
        # How many items each split has.
        self.splits: dict[str, int] = {split: size for split, size in inner.splits.items() if split}
        self.supersedes: str | None = inner.supersedes
        self.superseded_by: str | None = inner.superseded_by
        # The reason, if it was withdrawn.
        self.withdrawn: str | None = inner.withdrawal.reason if inner.withdrawal else None

    def __repr__(self) -> str:
        return f"<truthmark.Release {self.name!r} of {self._inner.dataset!r}>"

    def __len__(self) -> int:
        return self._inner.size

    def items(self, split: str | None = None) -> Iterator[Item]:
        """One at a time in page order: all, or those of "train", "validation" or "test".

        Those whose image was purged are left out, with a warning. A withdrawn release warns too.
        """
        owner, release = self._owner, self._inner
        origin = Collection(
            release.domain, (), release.labels, release.dataset, release.guideline, release.licence
        )
        notes = [f"This release was withdrawn: {self.withdrawn}"] if self.withdrawn else []
        notes += [f"Left out {release.purged:,} whose image was purged."] if release.purged else []
        with translated(), ExitStack() as held:
            wanted = None if split is None else splits.spelled(split)
            owner._snapshots.add(held)
            held.callback(owner._snapshots.discard, held)
            warn_of([Finding(severity="warning", where=release.name, message=note) for note in notes])
            for entry in held.enter_context(releases.opened(owner._open(), release)):
                if not entry.purged and wanted in (None, entry.split):
                    yield Item(loading_through(owner._load, entry.sample), origin, entry.split)
                    owner._open()
