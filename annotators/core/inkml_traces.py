"""The points of an InkML trace: which of its values are X and Y, and how they are encoded."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, shortened, tag_of
from annotators.core.geometry import Point
from annotators.core.limits import MAX_COORDINATE

XML_ID: Final = "{http://www.w3.org/XML/1998/namespace}id"

_PLAIN: Final = re.compile(r"[-+0-9.eE,\s]*")
# Values need no space between them where a sign or a prefix parts them: 3-5, '23'43.
_VALUE: Final = re.compile(
    r"""\s*+([!'"]?)\s*+([-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?(?!\.)"""
    r"""|\#[0-9A-Fa-f]{1,16}+)|[TF*?])"""
)
_MAX_REFERENCES: Final = 16


class Channels(NamedTuple):
    x: int = 0
    y: int = 1
    declared: int = 2
    # -1 for an axis that the file declares to run the other way.
    x_sign: int = 1
    y_sign: int = 1


def id_of(node: Node) -> str:
    return (node.get("id") or node.get(XML_ID) or "").strip()


def traces_of(root: Node) -> Iterator[tuple[Node, Channels]]:
    """Every trace in the file's order, with the channels of the context that holds for it."""
    contexts = _Contexts(root)
    for node in root.iter("{*}trace", "{*}context", "{*}traceFormat"):
        if tag_of(node) == "trace":
            yield node, contexts.of_trace(node)
        elif node.getparent() is root:
            contexts.current = contexts.resolved(node) or contexts.current


class _Contexts:
    def __init__(self, root: Node) -> None:
        kinds = ("{*}context", "{*}traceFormat", "{*}inkSource")
        self._named: Mapping[str, Node] = {id_of(node): node for node in root.iter(*kinds)}
        self._known: dict[Node, Channels | None] = {}
        # Files often declare their only format after the traces, or in a context that nothing names.
        formats = list(root.iter("{*}traceFormat"))
        self.current = _channels(formats[0]) if len(formats) == 1 else Channels()

    def of_trace(self, trace: Node) -> Channels:
        for node in (trace, *trace.iterancestors()):
            if context := node.get("contextRef"):
                return self.resolved(self._target(context)) or self.current
        return self.current

    def resolved(self, node: Node | None, depth: int = 0) -> Channels | None:
        if node is None:
            return None
        if depth > _MAX_REFERENCES:
            raise InputError("The contexts refer to each other in a circle.")
        if node not in self._known:
            self._known[node] = _channels(node) if tag_of(node) == "traceFormat" else self._of(node, depth)
        return self._known[node]

    def _of(self, context: Node, depth: int) -> Channels | None:
        for kind in ("traceFormat", "inkSource", "context"):
            inner = context.find(f"{{*}}{kind}")
            if inner is None and (reference := context.get(f"{kind}Ref")):
                inner = self._target(reference)
            if channels := self.resolved(inner, depth + 1):
                return channels
        return None

    def _target(self, reference: str) -> Node | None:
        name = reference.strip().removeprefix("#")
        if name not in self._named and not name.startswith("Default"):
            raise InputError(f"The file does not define “{shortened(name)}”, so its channels are unknown.")
        return self._named.get(name)


def _channels(trace_format: Node) -> Channels:
    channels = list(trace_format.iter("{*}channel"))
    if not channels:
        return Channels()
    names = [channel.get("name", "").strip().upper() for channel in channels]
    if "X" not in names or "Y" not in names:
        raise InputError("The traceFormat has no channels X and Y.")
    x, y = names.index("X"), names.index("Y")
    x_sign, y_sign = (-1 if channels[at].get("orientation") == "-ve" else 1 for at in (x, y))
    return Channels(x, y, len(names), x_sign, y_sign)


def points_of(text: str, channels: Channels) -> tuple[Point, ...]:
    parts = [part for part in text.replace("\u2212", "-").split(",") if part.strip()]
    if not parts:
        return ()
    xs, ys = (_plain(parts, channels) if _PLAIN.fullmatch(text) else None) or _encoded(parts, channels)
    if not all(-MAX_COORDINATE <= value <= MAX_COORDINATE for axis in (xs, ys) for value in axis):
        raise InputError(f"A coordinate is beyond the limit of ±{MAX_COORDINATE:,.0f}.")
    return tuple((x * channels.x_sign, y * channels.y_sign) for x, y in zip(xs, ys, strict=True))


def _plain(parts: list[str], channels: Channels) -> tuple[list[float], list[float]] | None:
    """The usual case, quickly. None leaves the verdict to the full grammar."""
    rows = [part.split() for part in parts]
    with suppress(ValueError, InputError):
        _check_counts(set(map(len, rows)), len(rows), channels)
        return [float(row[channels.x]) for row in rows], [float(row[channels.y]) for row in rows]
    return None


def _encoded(parts: list[str], channels: Channels) -> tuple[list[float], list[float]]:
    rows = list(map(_values, parts))
    _check_counts(set(map(len, rows)), len(rows), channels)
    return _decoded([row[channels.x] for row in rows]), _decoded([row[channels.y] for row in rows])


def _check_counts(counts: set[int], points: int, channels: Channels) -> None:
    """Real files have a channel more or less than they declare, so the values present decide."""
    if min(counts) <= max(channels.x, channels.y):
        raise InputError("A point lacks X or Y. Commas part the points, and spaces the values of one.")
    most = max(counts)
    if most > channels.declared and (len(counts) > 1 or (points == 1 and most > channels.declared + 1)):
        raise InputError(f"A point has {most:,} values for {channels.declared} channels. Is a comma missing?")


def _values(point: str) -> list[tuple[str, str]]:
    values, at, point = [], 0, point.strip()
    while at < len(point):
        match = _VALUE.match(point, at)
        if match is None:
            raise InputError(f"The point “{shortened(point)}” is not made of numbers.")
        values.append((match[1], match[2]))
        at = match.end()
    return values


def _decoded(values: list[tuple[str, str]]) -> list[float]:
    """A prefix holds until the next: ! for positions, ' for their differences, " for those of these."""
    positions: list[float] = []
    order, position, speed, acceleration = 0, 0.0, 0.0, 0.0
    for prefix, text in values:
        order = "!'\"".index(prefix) if prefix else order
        if text in "TF?":
            raise InputError(f"A coordinate is “{text}”, which is not a number.")
        if len(positions) < max(order, text == "*"):
            raise InputError("It starts with a difference, but there is no point to add that to.")
        if text == "*":
            value = (position, speed, acceleration)[order]
        else:
            value = float(int(text.replace("#", ""), 16)) if "#" in text else float(text)
        step = (value - position, value, speed + value)[order]
        position, speed, acceleration = position + step if order else value, step, step - speed
        positions.append(position)
    return positions
