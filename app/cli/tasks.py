"""task: the portal's tasks and their leaderboards."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter
from msgspec.structs import replace

from annotators.core.metrics import OptionError
from app.cli.common import NO_OPTIONS, Common, UsageError, as_usage, followed, table
from app.wording import counted
from app.wording_portal import entry_state
from review.benchmark.portal import boards, figures, managing, tasks
from review.benchmark.portal.tasks import Online, Scoring, Settings, State, Task, label_of
from review.benchmark.protocols import protocol_named
from review.datasets import releases
from review.workflow import datasets
from review.workflow.workspace import Workspace

group = App(name="task", help="Manage the portal's tasks, and see their leaderboards.")

KeepNames = Annotated[
    bool, Parameter(help="Serve test items under their own names, which must tell nothing.")
]
OneRelease = Annotated[str | None, Parameter(help="RELEASE or DATASET/RELEASE; by default the newest.")]


def _about(text: str) -> Parameter:
    return Parameter(help=text)


@Parameter(name="*", group="Settings")
@dataclass(frozen=True)
class Given:
    protocol: Annotated[list[str] | None, _about("Once for each. The first one ranks.")] = None
    option: Annotated[list[str] | None, _about("A protocol's, as NAME=VALUE; once for each.")] = None
    title: str | None = None
    description: str | None = None
    language: str | None = None
    modality: Annotated[str | None, _about("Such as printed, handwritten or scene.")] = None
    purpose: Annotated[str | None, _about("Such as detection or recognition.")] = None
    tag: Annotated[list[str] | None, _about("Once for each.")] = None
    state: Annotated[State | None, _about("A draft is not shown; a closed task takes no entries.")] = None
    entries_per_day: Annotated[int | None, _about("For each entrant; 5 by default.")] = None
    online: Annotated[Online | None, _about("The fresh items; unseen is the validation split.")] = None
    item_seconds: Annotated[float | None, _about("The online time limit; 30 by default.")] = None
    gap_threshold: Annotated[float | None, _about("A larger gap is flagged; 0.15 by default.")] = None

    def over(self, old: Settings, domain: str) -> Settings:
        plain = {name: value for name, value in vars(self).items() if name in Settings.__struct_fields__}
        changed = replace(old, **{name: value for name, value in plain.items() if value is not None})
        tags = old.tags if self.tag is None else tuple(self.tag)
        with as_usage(OptionError):
            return replace(changed, tags=tags, protocols=self._protocols(old, domain))

    def _protocols(self, old: Settings, domain: str) -> tuple[Scoring, ...]:
        kept = {one.protocol: one.parameters for one in old.protocols}
        keys = [key.strip().lower() for text in self.protocol or kept for key in text.split(",")]
        fitting = managing.protocols_of(domain)
        if not keys or not set(keys) <= set(fitting):
            raise UsageError(f"Name one or more protocols with --protocol: {', '.join(fitting)}.")
        values: dict[str, dict[str, object]] = {key: dict(kept.get(key, {})) for key in keys}
        for text in self.option or ():
            name, _, value = text.partition("=")
            name, used = name.strip().replace("-", "_"), False
            for key in keys:
                for option in (one for one in protocol_named(key).metric.options if one.name == name):
                    switch = {"": True, "true": True, "false": False}.get(value.lower(), value)
                    values[key][name], used = switch if option.type is bool else value, True
            if not used:
                raise UsageError(f"No protocol of the task has the option “{name}”.")
        return tuple(managing.scoring_of(key, options) for key, options in values.items())


_NOTHING = Given()


@group.command
def add(
    name: str,
    dataset: str,
    release: str,
    /,
    *,
    keep_names: KeepNames = False,
    given: Given = _NOTHING,
    common: Common = NO_OPTIONS,
) -> int:
    """Make a task of a release. Its test split is hidden, and its training split is served."""
    with common.actor() as actor, followed() as report:
        found = releases.named(actor.workspace, datasets.named(actor.workspace, dataset), release)
        settings = given.over(Settings(), found.domain)
        task = managing.create(actor, name, found, settings, report, keep_names=keep_names)
    return common.finish(f"Added the task “{task.name}”.", {"task": figures.task_json(task)}, report)


@group.command(name="set")
def change(name: str, /, *, given: Given = _NOTHING, common: Common = NO_OPTIONS) -> int:
    """Change a task. After a change of protocols, the portal scores its entries again."""
    with common.actor() as actor, followed() as report:
        task = _named(actor.workspace, name)
        task = managing.change(actor, task, given.over(task.settings, task.domain), report)
    return common.finish(f"Changed the task “{task.name}”.", {"task": figures.task_json(task)}, report)


@group.command
def add_release(
    name: str, dataset: str, release: str, /, *, keep_names: KeepNames = False, common: Common = NO_OPTIONS
) -> int:
    """Give a task a further release, with leaderboards of its own."""
    with common.actor() as actor, followed() as report:
        found = releases.named(actor.workspace, datasets.named(actor.workspace, dataset), release)
        task = managing.add_release(
            actor, _named(actor.workspace, name), found, report, keep_names=keep_names
        )
    text = f"The task “{task.name}” has {counted(len(task.editions), 'release')}."
    return common.finish(text, {"task": figures.task_json(task)}, report)


@group.command
def remove(
    name: str, /, *, release: str | None = None, yes: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Remove a task, or one of its releases, with the entries. To keep those, close the task instead.

    Parameters
    ----------
    yes
        Needed, because nothing but a backup brings the entries back.
    """
    with common.actor() as actor:
        task = _named(actor.workspace, name)
        edition = task.edition(release) if release else None
        edition = edition if len(task.editions) > 1 else None
        what = f"{f'{label_of(edition)} of ' if edition else ''}the task “{task.name}” with its entries"
        if not yes:
            raise UsageError(f"This would remove {what} for good. Add --yes to do it.")
        managing.remove(actor, task, edition)
    return common.finish(f"Removed {what}.", {"task": task.name, "release": edition and label_of(edition)})


@group.command(name="list")
def list_tasks(*, common: Common = NO_OPTIONS) -> int:
    """List the tasks, drafts too."""
    with common.workspace() as workspace:
        every = tasks.all_tasks(workspace.store, drafts=True)
        made = figures.of_portal(workspace.store, every, public_only=False).entries
    rows = [
        [
            *(one.name, one.settings.state, ", ".join(metric.key for metric in one.metrics)),
            *(", ".join(map(label_of, one.editions)), f"entries: {made[one.id]:,}"),
        ]
        for one in every
    ]
    value = {"tasks": [figures.task_json(one) | {"entries": made[one.id]} for one in every]}
    return common.finish(table(rows) or "There are no tasks.", value)


@group.command
def board(
    name: str,
    /,
    *,
    release: OneRelease = None,
    mode: str = "offline",
    sort: str | None = None,
    all: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Show a leaderboard.

    Parameters
    ----------
    mode
        offline or online.
    sort
        The measure that ranks, such as grec.recognition_rate.
    all
        Also the entries that are private, hidden, waiting or failed.
    """
    with common.workspace() as workspace:
        task = _named(workspace, name)
        edition, chosen = task.edition(release), boards.mode_named(mode)
        every = boards.all_entries(workspace.store, task, edition, by=task.column(sort))
    shown = [one for one in every if one.row.mode == chosen and (all or one.listed)]
    rows = [
        [
            *(str(one.rank) if one.listed else "", str(one.row.id), one.row.method, one.entrant.name),
            *(*map(one.shown, task.columns), entry_state(one)),
        ]
        for one in shown
    ]
    head = ["Rank", "Entry", "Method", "Entrant", *(column.title for column in task.columns), "State"]
    value: dict[str, Any] = {"task": task.name, "release": label_of(edition), "mode": chosen}
    value["entries"] = [boards.entry_json(one, own=True) for one in shown]
    return common.finish(table([head, *rows]) if rows else "There are no such entries.", value)


@group.command
def hide(entry: int, /, *, undo: bool = False, common: Common = NO_OPTIONS) -> int:
    """Take an entry off its leaderboard, or with --undo put it back."""
    with common.actor() as actor:
        managing.set_hidden(actor, entry, not undo)
    return common.finish(
        f"Entry {entry} is {'no longer ' * undo}hidden.", {"entry": entry, "hidden": not undo}
    )


@group.command
def truth(name: str, out: Path, /, *, release: OneRelease = None, common: Common = NO_OPTIONS) -> int:
    """Export the hidden truth under the names that entrants see, for `truthmark score`."""
    with common.workspace() as workspace, followed() as report:
        task = _named(workspace, name)
        count = managing.write_truth(workspace, task, task.edition(release), out, report)
    text = f"Wrote the hidden truth of {counted(count, 'item')} to {out}. Keep it from entrants."
    return common.finish(text, {"task": task.name, "out": str(out), "items": count}, report)


def _named(workspace: Workspace, name: str) -> Task:
    return tasks.named(workspace.store, name, drafts=True)
