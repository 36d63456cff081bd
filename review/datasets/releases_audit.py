"""Holds what releases and recipes say of their items against history, since the guards cannot read it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Final

import msgspec

from annotators.core.errors import InputError
from review.datasets.releases_choosing import Record, record_of
from review.workflow import recipes
from storage import attempts, history, releases
from storage.history import History
from storage.records import folded
from storage.releases import Frozen, ReleaseRow
from storage.store import Transaction

# On a server a row is stamped before its transaction ends, and so before a release can see it.
_IN_FLIGHT: Final = timedelta(minutes=1)


def size_faults(tx: Transaction, made: Sequence[ReleaseRow]) -> Iterator[str]:
    for release in made:
        if (held := sum(releases.split_sizes(tx, release.id)[0].values())) != release.size:
            yield f"The release “{release.name}” has {held:,} of its {release.size:,} items."


def record_faults(
    tx: Transaction, made: Sequence[ReleaseRow], recorded: Mapping[int, History], names: Mapping[int, str]
) -> dict[int, list[str]]:
    """By item id."""
    faults, outsiders = defaultdict[int, list[str]](list), defaultdict[int, list[tuple[int, str]]](list)
    by_id = {release.id: release for release in made}
    for item_id, since, name in releases.outside_authors(tx, list(recorded)) if made else ():
        outsiders[item_id].append((since, name))
    for release_id, row in releases.holding(tx, list(recorded)) if made else ():
        if release := by_id.get(release_id):
            known_until = release.created_at - _IN_FLIGHT
            if wrong := _wrong(tx, row, known_until, recorded[row.item_id], outsiders[row.item_id], names):
                faults[row.item_id].append(f"The release “{release.name}” misstates its {wrong}.")
    return faults


def _wrong(
    tx: Transaction,
    row: Frozen,
    known_until: datetime,
    recorded: History,
    outsiders: Sequence[tuple[int, str]],
    names: Mapping[int, str],
) -> str:
    """Verdicts, voidings and blind duplicates that came after the release are rightly missing from it."""
    try:
        stored = msgspec.json.decode(row.provenance, type=Record)
    except msgspec.DecodeError:
        return "authors and verdicts, which cannot be read"
    if not 1 <= row.revision <= len(recorded.revisions):
        return "revision"
    if recorded.recipe or stored.recipe:
        return _wrong_recipe(stored, row, recorded, names)
    said = stored.provenance
    voidings = [one for one in recorded.voidings if one.verdict_id in stored.set_aside]
    if any(one.created_at < known_until for one in recorded.voidings if one not in voidings):
        return "verdicts"
    verdicts = [v for v in recorded.verdicts if (v.revision, v.round) <= (row.revision, row.round)]
    then, later = verdicts[: len(said.verdicts)], verdicts[len(said.verdicts) :]
    true = record_of(
        row.revision, row.round, replace(recorded, verdicts=then, voidings=voidings), outsiders, names
    )
    listed, authors = set(map(folded, said.authors)), set(map(folded, true.provenance.authors))
    if missing := authors - listed:
        late = (one for one in attempts.of_item(tx, row.item_id) if one.created_at >= known_until)
        only_blind = {one.member_id for one in recorded.authors if one.cause == "duplicate"}
        only_blind -= {one.author_id for one in recorded.revisions[: row.revision]}
        missing -= {folded(names[one.member_id]) for one in late if one.member_id in only_blind}
    if missing or listed - authors:
        return "authors"
    standing = [one.decision for one in said.verdicts if one.standing]
    if (
        said.verdicts != true.provenance.verdicts
        or any(one.created_at < known_until for one in later)
        or standing.count("approve") < true.provenance.quorum
    ):
        return "verdicts"
    versions = (stored.label_set_version, stored.guideline_version)
    if any(versions) and versions != (true.label_set_version, true.guideline_version):
        return "versions of the rules"
    same = (said.state, said.revision, said.quorum, stored.submitted, stored.validated) == (
        *("validated", row.revision, true.provenance.quorum, true.submitted, true.validated),
    )
    return "" if same else "revision, quorum or times"


def _wrong_recipe(stored: Record, row: Frozen, recorded: History, names: Mapping[int, str]) -> str:
    try:
        true = record_of(row.revision, row.round, recorded, (), names)
    except InputError:
        return "recipe, which cannot be read"
    return "" if msgspec.structs.replace(stored, tags=()) == true else "recipe"


def recipe_faults(tx: Transaction, recorded: History, names: Mapping[int, str]) -> Iterator[str]:
    """A degraded copy repeats who made and who judged its original, and the guards cannot read that."""
    if (row := recorded.recipe) is None:
        return
    try:
        recipe = recipes.read(row)
    except InputError as error:
        yield error.message
        return
    if (recipe.kind, recipe.by, bool(recipe.original)) != (
        row.kind,
        names[row.member_id],
        bool(row.from_item),
    ):
        yield "Its recipe misstates how, or by whom, it was generated."
    elif recipe.original and row.from_item and row.from_revision:
        original = history.of_items(tx, [row.from_item])[row.from_item]
        said, number = recipe.original.provenance, row.from_revision
        # Without revisions, it was purged.
        if len(original.revisions) >= number:
            given = {(names[v.validator_id], v.decision, v.revision) for v in original.verdicts}
            writers = {names[one.author_id] for one in original.revisions[:number]}
            if (
                not {(v.validator, v.decision, v.revision) for v in said.verdicts} <= given
                or not writers <= set(said.authors)
                or said.quorum != original.revisions[number - 1].quorum
            ):
                yield "Its recipe misstates the authors or the verdicts of its original."
