"""inspect, convert and formats, which need no workspace."""

from pathlib import Path

import msgspec
from cyclopts import App

from annotators.core.errors import InputError
from annotators.domains import all_domains
from app.cli.common import NO_OPTIONS, Common, followed, say, table
from app.cli.options import DETECT, WITH_IMAGES, Reading, Writing, known_format
from app.wording import counted, written_summary
from review.datasets import files


def register(program: App) -> None:
    for command in (inspect, convert, formats):
        program.command(command)


def inspect(path: Path, /, *, reading: Reading = DETECT, common: Common = NO_OPTIONS) -> int:
    """Read and check a file, a folder or a zip."""
    try:
        with followed() as report:
            found = files.inspect(reading.request(path), report)
    except InputError as error:
        # Scripts get the usual keys, and what was found before the reading had to stop.
        report.error(error.where, error.message)
        return common.finish("", {"domain": None, "format": None, "items": [], "error": str(error)}, report)
    for finding in found.findings:
        say(finding.severity, str(finding))
    rows = [
        [item.name, f"{item.width} x {item.height}", counted(len(item.elements), "element")]
        for item in found.items
    ]
    total = counted(sum(len(item.elements) for item in found.items), "element")
    text = f"{table(rows)}\n{found.format} ({found.domain}): {counted(len(rows), 'item')}, {total}.".lstrip()
    value = {
        "domain": found.domain,
        "format": found.format,
        "items": msgspec.to_builtins(found.items) if common.json else [],
        "findings": [finding.as_json() for finding in found.findings],
    }
    return common.finish(text, value) or int(report.failed)


def convert(
    path: Path,
    out: Path,
    /,
    *,
    to: str,
    reading: Reading = DETECT,
    writing: Writing = WITH_IMAGES,
    common: Common = NO_OPTIONS,
) -> int:
    """Write annotations in another format, to a new or empty folder or a .zip."""
    key = known_format(to)
    with followed() as report:
        files.convert(reading.request(path), out, key, writing.options(key), report)
    value = {
        "out": str(out),
        "format": key,
        "items": report.items_written,
        "elements": report.elements_written,
    }
    return common.finish(written_summary(report, out), value, report)


def formats(*, common: Common = NO_OPTIONS) -> int:
    """List the formats that can be read and written."""
    known = files.all_formats()
    listed = [
        {
            "key": one.key,
            "title": one.title,
            "domains": [key for key in all_domains() if one.key in {f.key for f in files.formats_of(key)}],
            "read": one.read is not None,
            "write": one.write is not None,
            "summary": one.summary,
        }
        for one in known
    ]
    rows = [
        [
            one.key,
            ", ".join(way for way, can in (("read", one.read), ("write", one.write)) if can),
            one.summary,
        ]
        for one in known
    ]
    return common.finish(table(rows), {"formats": listed})
