"""Gives a whole image its text or label, and makes the element for them with the first key."""

from msgspec.structs import replace

from annotators.canvas.panel import Host
from annotators.core import edits
from annotators.core.errors import InputError
from annotators.domains.boxes.shapes import Thing, WholeImage
from annotators.domains.boxes.transcript import is_for_text


def for_text(host: Host) -> WholeImage:
    names = [label.name for label in host.canvas.content.labels if is_for_text(label)]
    if not names and host.may_add_labels:
        names = [host.add_label("text", has_text=True)]
    armed = host.canvas.label
    return blank(host, armed if armed in names or not names else names[0])


def blank(host: Host, label: str = "") -> WholeImage:
    name = "whole"
    while name in host.canvas.editor.document.positions:
        name += "+"
    return WholeImage(id=name, label=label)


def matches(host: Host, typed: str) -> list[str]:
    """The best first."""
    wanted = typed.strip().casefold()
    names = [one.name for one in host.canvas.content.labels.offered if wanted in one.name.casefold()]
    return sorted(
        names,
        key=lambda name: (name != typed, name.casefold() != wanted, not name.casefold().startswith(wanted)),
    )


def exact(host: Host, typed: str) -> str:
    return next((one for one in matches(host, typed)[:1] if one.casefold() == typed.strip().casefold()), "")


def completed(host: Host, typed: str) -> str:
    """The label that Enter takes. Raises InputError if there is none."""
    found = matches(host, typed)
    if not typed.strip():
        raise InputError("Type a label.")
    if exact(host, typed) or len(found) == 1:
        return found[0]
    if found:
        raise InputError("Several labels fit. Type on, or choose with ↓.")
    if not host.may_add_labels:
        raise InputError("No such label; an admin can add it.")
    return host.add_label(typed)


def offer(host: Host, typed: str, found: list[str]) -> str:
    if len(found) == 1:
        return f"Enter takes “{found[0]}”."
    if found or not typed.strip():
        return f"↓ {', '.join(found[:12])}" if found else "Type a label."
    return "Enter adds this as a new label." if host.may_add_labels else "No such label; an admin can add it."


def set_label(host: Host, thing: Thing | None, name: str) -> None:
    editor, whole = host.canvas.editor, thing or blank(host)
    # Attributes go only with a change to another label, and not while a name is half typed.
    changed = (
        edits.relabelled([whole], name, host.canvas.content.labels) if name else [replace(whole, label="")]
    )
    editor.apply(editor.document.put(*changed), [whole.id], merge=f"label {whole.id}")
