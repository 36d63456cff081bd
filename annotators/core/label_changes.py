"""Renames, merges and retires labels, and says how two label sets differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.labels import Attribute, Label, LabelSet


def known(labels: LabelSet, name: str) -> Label:
    """By today's name only, so that a command that is given twice does not hit another label."""
    label = labels.get(name)
    if label is None:
        some = ", ".join(one.name for one in labels.labels[:20]) + ", …" * (len(labels) > 20)
        raise InputError(f"There is no label “{name}”. The labels are: {some or 'none yet'}.")
    if label.name != name:
        raise InputError(f"“{name}” is a former name of “{label.name}”.")
    return label


def renamed(labels: LabelSet, old: str, new: str) -> LabelSet:
    label, holder = known(labels, old), labels.get(new)
    if holder and holder is not label:
        how = "There is a label" if holder.name == new else f"“{holder.name}” was once called"
        raise InputError(f"{how} “{new}”. To make one label of the two, merge them.")
    former = tuple(name for name in (*label.former_names, old) if name != new)
    return labels.holding(
        replace(one, name=new, former_names=former) if one is label else one for one in labels
    )


def merged(labels: LabelSet, names: Iterable[str], into: str) -> LabelSet:
    """The labels after each one that goes move up by a class number."""
    target = heir = known(labels, into)
    gone = {name: known(labels, name) for name in names}
    for label in gone.values():
        heir = absorbing(heir, label)
    return labels.holding(heir if one is target else one for one in labels if one.name not in gone)


def absorbing(heir: Label, label: Label) -> Label:
    """The heir takes the names and attributes that the other's elements are stored with."""
    if label.name == heir.name or label.name in heir.former_names:
        raise InputError(f"“{label.name}” cannot be merged into itself.")
    if heir.retired and not label.retired:
        raise InputError(f"“{heir.name}” is retired. Offer it again first, or merge the other way.")
    attributes = {one.name: one for one in heir.attributes}
    for one in label.attributes:
        own = attributes.get(one.name, one)
        if own.kind != one.kind:
            raise InputError(
                f"The attribute “{one.name}” is of the kind {one.kind} in “{label.name}”, "
                f"and {own.kind} in “{heir.name}”. One label cannot have both."
            )
        attributes[one.name] = replace(own, choices=tuple(dict.fromkeys((*own.choices, *one.choices))))
    former = (*heir.former_names, *label.former_names, label.name)
    return replace(heir, former_names=former, attributes=tuple(attributes.values()))


def retired(labels: LabelSet, names: Iterable[str], *, offered: bool = False) -> LabelSet:
    chosen = {known(labels, name).name for name in names}
    return labels.holding(replace(one, retired=not offered) if one.name in chosen else one for one in labels)


def differences(before: LabelSet, after: LabelSet) -> list[str]:
    """A sentence for each. `after` is the later version, and so knows all the names of `before`."""
    ancestors = defaultdict(list)
    for old in before:
        ancestors[after.renames.get(old.name, old.name)].append(old)
    said, moved = [], False
    for label in after:
        if label.name not in ancestors:
            said.append(f"Added “{label.name}”{', retired' * label.retired}.")
            continue
        own, *others = sorted(ancestors[label.name], key=lambda old: not _is_forerunner(old, label))
        if own.name != label.name:
            said.append(f"Renamed “{own.name}” to “{label.name}”.")
        said += [f"Merged “{other.name}” into “{label.name}”." for other in others]
        said += _alterations(own, label)
        moved |= before.numbers[own.name] != after.numbers[label.name]
    if moved:
        said.append("Class numbers in exports have changed.")
    if before.language != after.language:
        said.append(f"The language is now {after.language}." if after.language else "No language is set.")
    if before.grammar != after.grammar:
        verb = "Changed" if before.grammar and after.grammar else "Added" if after.grammar else "Removed"
        said.append(f"{verb} the grammar.")
    return said


def _is_forerunner(old: Label, label: Label) -> bool:
    """A label keeps its colour when it is renamed or takes others in."""
    return old.name == label.name or old.colour == label.colour


def _alterations(old: Label, new: Label) -> Iterator[str]:
    name = f"“{new.name}”"
    if old.retired != new.retired:
        yield f"Retired {name}." if new.retired else f"{name} is offered again."
    if old.has_text != new.has_text:
        yield f"{name} {'now asks' if new.has_text else 'no longer asks'} for text."
    had, has = ({one.name: one for one in label.attributes} for label in (old, new))
    for key, attribute in has.items():
        if had.get(key) != attribute:
            verb = "now has" if key not in had else "has changed"
            yield f"{name} {verb} the attribute “{key}”: {_values(attribute)}."
    yield from (f"{name} no longer has the attribute “{key}”." for key in had if key not in has)
    if looks := [part for part in ("colour", "picture", "tags") if getattr(old, part) != getattr(new, part)]:
        yield f"Changed the {_listed(looks)} of {name}."


def _values(attribute: Attribute) -> str:
    return _listed(attribute.choices, "or") or attribute.kind.replace("-", " or ")


def _listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
