"""The conditions that narrow a command to some of a dataset's items."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Final, TypeAlias

from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.report import Report
from app.cli.common import Common, Text, UsageError, as_usage, say
from review.workflow import batches, filters, items, queue, tags
from review.workflow.datasets import Dataset
from review.workflow.filters import Criteria, Mark
from review.workflow.workspace import Actor, Workspace, clean_text
from storage.listing import Filter, Tagged, Trait
from storage.records import Item, State, folded

All: TypeAlias = Annotated[bool, Parameter(name="--all", help="Every item. A condition implies it.")]

_MARKS: Final[tuple[Mark, ...]] = ("stuck", "disputed", "parked", "predicted", "flagged", "judgeable")
_VERSIONS: Final = "2, 1-3, or old for any but the current one."


@Parameter(name="*", group="Conditions")
@dataclass(frozen=True)
class Where:
    saved: Annotated[str, Parameter(name="--filter", help="A saved filter, to which the others add.")] = ""
    state: Annotated[State | None, Parameter(help="Of the item.")] = None
    tag: Annotated[
        tuple[str, ...],
        Parameter(
            help="NAME=VALUE; NAME for any value; NAME= for none. Repeat it for more.", json_list=False
        ),
    ] = ()
    name: Annotated[Text, Parameter(help="Words of the item's name.")] = ""
    label: Annotated[Text, Parameter(help="Of an element.")] = ""
    text: Annotated[Text, Parameter(help="Part of an element's text, in any letter case.")] = ""
    author: Annotated[str, Parameter(help="A member who is an author of the item.")] = ""
    finding: Annotated[str, Parameter(help="The code of a check, such as empty-text.")] = ""
    guideline_version: Annotated[str, Parameter(help=f"Validated under this guideline: {_VERSIONS}")] = ""
    labels_version: Annotated[str, Parameter(help=f"Validated under these labels: {_VERSIONS}")] = ""
    stuck: Annotated[bool, Parameter(help="Too few members may judge it.")] = False
    disputed: Annotated[bool, Parameter(help="It awaits adjudication.")] = False
    parked: Annotated[bool, Parameter(help="A question about it awaits an answer.")] = False
    predicted: Annotated[bool, Parameter(help="It holds a prediction that nobody has touched.")] = False
    flagged: Annotated[bool, Parameter(help="It has a rare label, an odd size or a twin.")] = False
    judgeable: Annotated[bool, Parameter(help="You may judge it.")] = False
    archived: Annotated[bool, Parameter(help="The archived items, in place of the others.")] = False

    def __bool__(self) -> bool:
        return self != ANYWHERE

    def criteria(self, workspace: Workspace, dataset: Dataset) -> Criteria:
        with as_usage():
            tagged = filters.parse_tags(self.tag)
            versions = [one.strip().lower() for one in (self.guideline_version, self.labels_version)]
            for wanted in filter(None, versions):
                filters.version_range(wanted, 1)
        own = Criteria(
            *(self.state, tuple(mark for mark in _MARKS if getattr(self, mark)), self.archived),
            name=clean_text(self.name),
            label=clean_text(self.label),
            author=workspace.member_named(self.author).name if self.author else "",
            text=clean_text(self.text),
            finding=clean_text(self.finding),
            tags=_as_stored(workspace, dataset, tagged),
            guideline=versions[0],
            label_set=versions[1],
        )
        if self and not (own or self.saved):
            raise UsageError("A condition is blank, and would match every item.")
        if not self.saved:
            return own
        from review.workflow import saved_filters

        return saved_filters.named(workspace, dataset, self.saved).criteria.narrowed(own)

    def filter(self, actor: Actor, dataset: Dataset) -> Filter:
        """As the member sees the items."""
        criteria = self.criteria(actor.workspace, dataset)
        return filters.resolved(actor.workspace, dataset, criteria, actor.member_id)

    def whole(self, names: tuple[str, ...], every: bool) -> bool:
        """Whether all items that meet the conditions are meant, and not those that are named."""
        if names and every:
            raise UsageError("Name the items, or give --all, but not both.")
        if not (names or every or self):
            raise UsageError("Name at least one item, or give --all or a condition such as --tag.")
        return not names

    def chosen(self, actor: Actor, dataset: Dataset, names: tuple[str, ...], *having: Trait) -> list[Item]:
        """The named items that meet the conditions or, without names, all that do and have these traits."""
        named = dict.fromkeys(items.named(actor.workspace, dataset, name) for name in names)
        if named and not self:
            return list(named)
        return queue.everything(actor, self.among(actor, dataset, named, *having))

    def listed(self, common: Common, workspace: Workspace, dataset: Dataset) -> list[Item]:
        """For a command that only reads. No item is hidden as someone's blind work."""
        criteria = self.criteria(workspace, dataset)
        actor = common.acting_in(workspace) if criteria.is_personal else Actor(workspace, 0)
        chosen = filters.resolved(workspace, dataset, criteria, actor.member_id)
        return queue.everything(actor, replace(chosen, masked=False))

    def each(
        self,
        actor: Actor,
        dataset: Dataset,
        names: tuple[str, ...],
        act: Callable[[Item], object],
        report: Report,
        *having: Trait,
    ) -> batches.Batch:
        """On the `chosen` items. Without conditions, an unknown name costs only that item."""
        if self:
            return batches.run(
                actor, self.chosen(actor, dataset, names, *having), lambda item: item, act, report
            )
        find = partial(items.named, actor.workspace, dataset)
        return batches.run(actor, list(dict.fromkeys(names)), find, act, report)

    def among(self, actor: Actor, dataset: Dataset, named: Collection[Item], *having: Trait) -> Filter:
        chosen = self.filter(actor, dataset)
        if named:
            return replace(chosen, among=frozenset(item.id for item in named))
        return replace(chosen, having=(*chosen.having, *having))


ANYWHERE: Final = Where()


def _as_stored(workspace: Workspace, dataset: Dataset, typed: tuple[Tagged, ...]) -> tuple[Tagged, ...]:
    """A slip of the pen must not pass for "no such items"."""
    known, found = tags.spread(workspace, dataset.id) if typed else {}, []
    for name, values in typed:
        if name not in known and "" not in values:
            others = f"The tags are: {', '.join(known)}." if known else "Set some with `truthmark tag`."
            raise InputError(f"No item has the tag “{name}”. {others}", dataset.name)
        spelled = []
        for value in values:
            wanted = "validation" if name == tags.SPLIT and folded(value) in ("val", "valid") else value
            alike = [one for one in known.get(name, ()) if folded(one) == folded(wanted)]
            if value and not alike:
                say("note", f"No item has “{value}” as its {name}.")
            spelled += alike or [wanted]
        found.append(Tagged(name, tuple(dict.fromkeys(spelled))))
    return tuple(found)
