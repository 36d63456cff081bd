"""Which items are meant: the one description that lists, searches, batches and exports share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Final, Literal, TypeAlias

from msgspec import Struct, structs

from annotators.core.errors import InputError
from review.quality import flags
from review.workflow.datasets import Dataset
from review.workflow.tags import tag_name, tag_value
from review.workflow.workspace import Workspace
from storage.listing import Filter, Tagged, Trait, Under
from storage.records import Member, State, folded
from storage.versions import Versioned

Mark: TypeAlias = Trait | Literal["flagged", "assigned"]

# Any version but the one in force, whichever that is when the filter is used.
OLD: Final = "old"
MOST_TAGS: Final = 500
_RANGE: Final = re.compile(r"v?([0-9]{1,9})(?:\s*[-–]\s*v?([0-9]{1,9}))?")
_PERSONAL: Final = frozenset({"judgeable", "judged", "drafted", "unsent", "skipped", "assigned"})
_MARK_WORDS: Final[Mapping[Mark, str]] = {
    "judgeable": "for me to review",
    "judged": "with my verdict",
    "drafted": "with my draft",
    "unsent": "for me to submit",
    "disputed": "to adjudicate",
    "assigned": "assigned to me",
}


class Criteria(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is left empty matches everything. It is stored as JSON, so it names things as people do."""

    state: State | None = None
    # Those about "me" hold for whoever uses the filter.
    marks: tuple[Mark, ...] = ()
    archived: bool = False
    # Words of the item's name.
    name: str = ""
    label: str = ""
    author: str = ""
    # Part of an element's text.
    text: str = ""
    finding: str = ""
    tags: tuple[Tagged, ...] = ()
    # The version that it was validated under: "2", "1-3" or OLD.
    guideline: str = ""
    label_set: str = ""

    def __bool__(self) -> bool:
        return any(structs.astuple(self))

    @property
    def is_personal(self) -> bool:
        """Whether it matters who uses it."""
        return not _PERSONAL.isdisjoint(self.marks)

    def narrowed(self, by: "Criteria") -> "Criteria":
        """Where both speak of one thing, `by` has the last word."""
        given = {field: value for field, value in structs.asdict(by).items() if value}
        tags = {tag.name: tag for tag in (*self.tags, *by.tags)}
        both = {"marks": tuple(dict.fromkeys((*self.marks, *by.marks))), "tags": tuple(tags.values())}
        return structs.replace(self, **given | both)

    def with_tag(self, name: str, values: tuple[str, ...] | None) -> "Criteria":
        """None takes the condition away."""
        others = tuple(tag for tag in self.tags if tag.name != name)
        return structs.replace(self, tags=others if values is None else (*others, Tagged(name, values)))

    @property
    def words(self) -> str:
        """To follow "12 items"."""
        rules = (("guideline", self.guideline), ("labels", self.label_set))
        parts = [
            (self.state or "").replace("-", " "),
            *(_MARK_WORDS.get(mark, mark) for mark in self.marks),
            "archived" * self.archived,
            self.name and f"named “{self.name}”",
            " ".join(
                filter(None, (self.label and f"with {self.label}", self.author and f"by {self.author}"))
            ),
            self.text and f"with the text “{self.text}”",
            self.finding and f"with the finding {self.finding}",
            *map(_tag_words, self.tags),
            *(_version_words(title, wanted) for title, wanted in rules if wanted),
        ]
        return ", ".join(filter(None, parts))


EVERYTHING: Final = Criteria()


def as_filter(
    criteria: Criteria,
    dataset: Dataset,
    member_id: int,
    members: Sequence[Member],
    odd_rows: tuple[tuple[str, str], ...] = (),
) -> Filter:
    """It asks the database nothing. `odd_rows` are those of the dataset's norms, for flagged items."""
    known, marks = dataset.labels.get(criteria.label), criteria.marks
    author = next((one.id for one in members if folded(one.name) == folded(criteria.author)), 0)
    rules: tuple[tuple[Versioned, str, int], ...] = (
        ("guideline", criteria.guideline, dataset.guideline_version),
        ("label_set", criteria.label_set, dataset.label_set_version),
    )
    return Filter(
        *(dataset.id, member_id, criteria.state, criteria.name),
        having=tuple(mark for mark in marks if mark not in ("flagged", "assigned")),
        label=(known.name, *known.former_names) if known else (criteria.label,) * bool(criteria.label),
        author_id=author if criteria.author else None,
        archived=criteria.archived,
        assignee_id=member_id if "assigned" in marks else None,
        flagged=odd_rows if "flagged" in marks else None,
        tags=criteria.tags,
        under=tuple(Under(of, *version_range(wanted, now)) for of, wanted, now in rules if wanted),
        wording=criteria.text.strip(),
        finding=criteria.finding,
    )


def resolved(workspace: Workspace, dataset: Dataset, criteria: Criteria, member_id: int) -> Filter:
    odd_rows = flags.norms(workspace, dataset).odd_rows if "flagged" in criteria.marks else ()
    return as_filter(criteria, dataset, member_id, workspace.members() if criteria.author else (), odd_rows)


def version_range(wanted: str, in_force: int) -> tuple[int, int]:
    if wanted == OLD:
        return 1, in_force - 1
    found = _RANGE.fullmatch(wanted)
    if found is None or not 0 < int(found[1]) <= int(found[2] or found[1]):
        raise InputError(f"“{wanted}” names no version. Give one such as 2, a range such as 1-3, or {OLD}.")
    return int(found[1]), int(found[2] or found[1])


def parse_tags(typed: Iterable[str]) -> tuple[Tagged, ...]:
    """Each is NAME=VALUE, NAME= for items without the tag, or NAME for any value."""
    values: dict[str, list[str]] = defaultdict(list)
    for count, one in enumerate(typed):
        if count == MOST_TAGS:
            raise InputError(f"A filter can have up to {MOST_TAGS} conditions on tags.")
        name, equals, value = one.partition("=")
        if name.endswith("!"):
            raise InputError(f"“{one}” cannot be used. Name the values that you want, each as NAME=VALUE.")
        values[tag_name(name)] += [tag_value(value)] * bool(equals)
    return tuple(Tagged(name, tuple(dict.fromkeys(own))) for name, own in values.items())


def _tag_words(tag: Tagged) -> str:
    if tag.values == ("",):
        return f"with no {tag.name}"
    values = " or ".join(one or "none" for one in tag.values)
    return f"with {tag.name} {values}" if values else f"with any {tag.name}"


def _version_words(title: str, wanted: str) -> str:
    if wanted == OLD:
        return f"validated under {'an ' * (title == 'guideline')}earlier {title}"
    return f"validated under version {wanted} of the {title}"
