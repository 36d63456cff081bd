"""What an admin does with tasks, entrants and entries."""

import re
import secrets
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Final

import msgspec
from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.metrics import OptionError
from annotators.core.report import Report
from annotators.core.samples import Collection
from review.benchmark import scoring, truths
from review.benchmark.pairing import item_name
from review.benchmark.portal import accounts, material, tasks
from review.benchmark.portal.material import Material
from review.benchmark.portal.site import Missing, line, prose, utc_now
from review.benchmark.portal.tasks import Scoring, Settings, Task, label_of
from review.benchmark.protocols import all_protocols, parameters_of, protocol_named
from review.datasets.files_writing import write_collection
from review.datasets.releases import Release
from review.workflow.workspace import Actor, Workspace
from storage.portal import entrants, entries
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.tasks import Edition
from storage.records import Member
from storage.store import Transaction

RESET_DAYS: Final = 3
MAX_TAGS: Final = 20
MAX_ENTRIES_PER_DAY: Final = 1000
MAX_ITEM_SECONDS: Final = 3600
_NAME: Final = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def name_for(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60].strip("-")


def protocols_of(domain: str) -> list[str]:
    return [key for key, protocol in all_protocols().items() if protocol.domain == domain]


def scoring_of(protocol: str, options: Mapping[str, object] | None = None) -> Scoring:
    metric = protocol_named(protocol).metric
    return Scoring(metric.key, dict(parameters_of(metric, options or {})))


def create(
    actor: Actor, name: str, release: Release, settings: Settings, report: Report, *, keep_names: bool = False
) -> Task:
    """With `keep_names` the test items go out under their own names, which must then tell nothing."""
    name = name.strip().lower()
    if not _NAME.fullmatch(name) or len(name) > 60:
        raise InputError("A task's name is part of its address: up to 60 letters a to z, digits and hyphens.")
    language = settings.language or release.labels.language
    settings = _checked(replace(settings, title=settings.title or name, language=language), release.domain)
    with actor.writing(name) as tx:
        actor.require(tx, "admin")
        if any(row.name == name for row in stored.all_tasks(tx)):
            raise InputError("There is a task of this name already.", name)
        values = {"name": name, "domain": release.domain, "settings": msgspec.json.encode(settings).decode()}
        task_id = stored.add(tx, **values, member_id=actor.member_id, created_at=utc_now())
        _add_edition(
            actor,
            tx,
            Task(task_id, name, release.domain, settings, (), utc_now()),
            release,
            keep_names,
            report,
        )
    return _reviewed(actor.workspace, name, report)


def add_release(
    actor: Actor, task: Task, release: Release, report: Report, *, keep_names: bool = False
) -> Task:
    if release.domain != task.domain:
        raise InputError(
            f"The task is for “{task.domain}”, and this release for “{release.domain}”.", task.name
        )
    with actor.writing(task.name) as tx:
        actor.require(tx, "admin")
        if any(one.release_id == release.id for one in stored.all_editions(tx)[task.id]):
            raise InputError("The task has this release already.", task.name)
        _add_edition(actor, tx, task, release, keep_names, report)
    return _reviewed(actor.workspace, task.name, report)


def change(actor: Actor, task: Task, settings: Settings, report: Report) -> Task:
    """After a change of protocols, the portal scores the task's entries again."""
    settings = _checked(settings, task.domain)
    old, changed = (
        task.settings,
        Task(task.id, task.name, task.domain, settings, task.editions, task.created_at),
    )
    with actor.writing(task.name) as tx:
        actor.require(tx, "admin")
        served = stored.download_counts(tx, "training")
        for edition in task.editions:
            if (settings.protocols, settings.online) != (old.protocols, old.online):
                _try_out(tx, Material(actor.workspace.store, changed, edition), report)
            if settings.online == "unseen" != old.online and served.get(edition.id):
                message = "Its validation split has gone out with the training data, so it is not unseen."
                raise InputError(message, label_of(edition))
        stored.set_settings(tx, task.id, msgspec.json.encode(settings).decode())
    return tasks.named(actor.workspace.store, task.name, drafts=True)


def remove(actor: Actor, task: Task, edition: Edition | None = None) -> None:
    """With all entries. The task goes with its last release."""
    with actor.writing(task.name) as tx:
        actor.require(tx, "admin")
        if edition and len(task.editions) > 1:
            stored.delete_edition(tx, edition.id)
        else:
            stored.delete(tx, task.id)


def write_truth(workspace: Workspace, task: Task, edition: Edition, out: Path, report: Report) -> int:
    """The hidden truth under the names that entrants see, for `truthmark score`."""
    source = Material(workspace.store, task, edition)
    with workspace.store.reading() as tx:
        samples = source.hidden(tx, source.in_public_order(material.rows_by_part(tx, task, edition)["test"]))
    about = (source.labels, task.name, source.guideline, edition.licence, len(samples))
    write_collection(Collection(task.domain, samples, *about), out, "xml", WriteOptions(), report)
    return len(samples)


def all_entrants(workspace: Workspace) -> list[Entrant]:
    return workspace.store.at_once(entrants.everyone)


def entrant_named(workspace: Workspace, name: str) -> Entrant:
    if found := workspace.store.at_once(lambda tx: entrants.by_name(tx, name.strip())):
        return found
    raise Missing(f"There is no entrant “{name}”.")


def link(actor: Actor, entrant: Entrant, member: Member | None) -> None:
    """Says that they are one person. It also holds for entries that were made before."""
    with actor.writing(entrant.name) as tx:
        actor.require(tx, "admin")
        entrants.update(tx, entrant.id, member_id=member and member.id)


def set_blocked(actor: Actor, entrant: Entrant, blocked: bool) -> None:
    with actor.writing(entrant.name) as tx:
        actor.require(tx, "admin")
        entrants.update(tx, entrant.id, blocked=blocked)


def reset_code(actor: Actor, entrant: Entrant) -> str:
    """With it the entrant sets a new password, once."""
    code = secrets.token_hex(12)
    with actor.writing(entrant.name) as tx:
        actor.require(tx, "admin")
        entrants.add_reset(tx, entrant.id, accounts.digest(code), utc_now() + timedelta(days=RESET_DAYS))
    return code


def set_hidden(actor: Actor, entry_id: int, hidden: bool) -> None:
    with actor.writing() as tx:
        actor.require(tx, "admin")
        if not (0 < entry_id < 2**31 and entries.update(tx, entry_id, hidden=hidden)):
            raise Missing(f"There is no entry {entry_id}.")


def _checked(settings: Settings, domain: str) -> Settings:
    keys, fitting = [one.protocol.lower() for one in settings.protocols], protocols_of(domain)
    if not keys or len(set(keys)) < len(keys) or not set(keys) <= set(fitting):
        raise OptionError(f"A task needs one or more of these protocols, each once: {', '.join(fitting)}.")
    for what, value, least, most in (
        ("The entries per day", settings.entries_per_day, 1, MAX_ENTRIES_PER_DAY),
        ("The seconds for an item", settings.item_seconds, 0.1, MAX_ITEM_SECONDS),
        ("The threshold of the gap", settings.gap_threshold, 0, 1),
    ):
        if not least <= value <= most:
            raise InputError(f"{what} must be from {least:g} to {most:,}, not {value:g}.")
    tags = tuple(dict.fromkeys(filter(None, (line(tag, "A tag", 60) for tag in settings.tags))))
    if len(tags) > MAX_TAGS:
        raise InputError(f"A task can have at most {MAX_TAGS} tags.")
    return replace(
        settings,
        title=line(settings.title, "The title", 200, needed=True),
        description=prose(settings.description, "The description", 20_000),
        language=line(settings.language, "The language", 60),
        modality=line(settings.modality, "The modality", 60),
        purpose=line(settings.purpose, "The purpose", 60),
        tags=tags,
        protocols=tuple(scoring_of(one.protocol, one.parameters) for one in settings.protocols),
    )


def _add_edition(
    actor: Actor, tx: Transaction, task: Task, release: Release, keep_names: bool, report: Report
) -> None:
    if release.withdrawal:
        raise InputError("This release was withdrawn.", release.name)
    values = {"task_id": task.id, "release_id": release.id, "salt": secrets.token_hex(16)}
    stored.add_edition(tx, **values, keeps_names=keep_names, created_at=utc_now())
    _try_out(tx, Material(actor.workspace.store, task, stored.all_editions(tx)[task.id][-1], tx), report)


def _try_out(tx: Transaction, source: Material, report: Report) -> None:
    """Scores an empty result, so that it is the admin who hears of truth that cannot be used."""
    task, where = source.task, label_of(source.edition)
    rows = material.rows_by_part(tx, task, source.edition)
    if not rows["test"]:
        raise InputError("This release has no test split. Draw the splits, and release again.", where)
    if task.settings.online == "unseen" and not rows["unseen"]:
        raise InputError("This release has no validation split to keep unseen. Use degraded items.", where)
    samples = source.hidden(tx, [*rows["test"], *rows["unseen"]])
    if len({item_name(sample.name).casefold() for sample in samples}) < len(samples):
        raise InputError("Two items differ only in their extension or case, so names cannot be kept.", where)
    for one in task.settings.protocols:
        own = Report(report.progress)
        truth = truths.of_samples(
            samples, protocol_named(one.protocol), one.parameters, own, title=where, labels=source.labels
        )
        scoring.score_against(truth, [], own)
        if fault := next((finding for finding in own.findings if finding.severity == "error"), None):
            raise InputError(f"{one.protocol} cannot score this truth. {fault.message}", where)


def _reviewed(workspace: Workspace, name: str, report: Report) -> Task:
    """Warns where one task's training data would give away another's test."""
    every = tasks.all_tasks(workspace.store, drafts=True)
    task = next(one for one in every if one.name == name)
    with workspace.store.reading() as tx:
        hidden = material.hidden_traces(tx, every)
        served = stored.download_counts(tx, "training")
        for other, edition in tasks.by_edition(every).values():
            rows = material.rows_by_part(tx, other, edition)["training"]
            if count := sum(not hidden.isdisjoint(material.traces_of(row)) for row in rows):
                late = " Entrants may have downloaded them before." if served.get(edition.id) else ""
                report.warn(
                    f"{other.name}, {label_of(edition)}",
                    f"Training items that show what a task hides are not served ({count:,}).{late}",
                )
    return task
