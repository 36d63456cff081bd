"""Reads a row with its scripts from left to right, keeping the few likeliest readings."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from annotators.domains.ink.layout.bodies import MARKS, Body, Link
from annotators.domains.ink.layout.costs import Line, begun, continued, ending, joining, placement

_READINGS: Final = 6
_DEEPEST_SCRIPT: Final = 3
# A reading this much worse than the best does not recover.
_HOPELESS: Final = 10.0


class _Reading(NamedTuple):
    cost: float
    # The rows that can still go on, by the scripts that lead to them.
    lines: dict[tuple[str, ...], Line]
    link: Link | None = None
    before: "_Reading | None" = None


def read_row(bodies: Sequence[Body]) -> list[Link]:
    """The first body heads the row."""
    readings = [_Reading(0.0, {(): begun(bodies[0], 1.0)})]
    for body in bodies[1:]:
        options = sorted((new for old in readings for new in _extended(old, body)), key=lambda r: r.cost)
        readings = [option for option in options[:_READINGS] if not option.cost > options[0].cost + _HOPELESS]
    best: _Reading | None = min(
        readings, key=lambda r: r.cost + sum(ending(line) for path, line in r.lines.items() if path)
    )
    links = []
    while best and best.link:
        links.append(best.link)
        best = best.before
    return links[::-1]


def _extended(reading: _Reading, body: Body) -> Iterator[_Reading]:
    lines = reading.lines
    for path, line in lines.items():
        kept = {other: its for other, its in lines.items() if other[: len(path)] != path}
        cost = reading.cost
        if path:
            # What joins a script must also lie where a script of that base would.
            base = lines[path[:-1]]
            cost += 0.4 + 2.0 * (body.name in MARKS) + 0.5 * placement(base, body, path[-1])
            cost += max((body.x0 - line.last.x1) / max(base.size, 0.2) - 0.8, 0.0)
        closed = sum(ending(its) for other, its in lines.items() if other not in kept and other != path)
        yield _Reading(
            cost + closed + joining(line, body, "Right"),
            {**kept, path: continued(line, body)},
            (line.last, body, "Right"),
            reading,
        )
        for script in ("Sup", "Sub"):
            if (*path, script) not in lines and len(path) < _DEEPEST_SCRIPT:
                yield _Reading(
                    cost + joining(line, body, script),
                    {**lines, (*path, script): begun(body, 0.65 * line.size)},
                    (line.last, body, script),
                    reading,
                )
