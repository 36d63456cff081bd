"""The parts of a report as HTML that loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Final

from annotators.core.charts import Chart, chart_svg
from annotators.core.files.encoding import escaped
from annotators.core.files.names import natural_key
from annotators.core.metrics import percent
from annotators.core.remarks import ERRORS, NOTHING
from annotators.core.report import Finding
from review.benchmark.intervals import Matrix
from review.benchmark.pictures import COLOURS, Examined, backdrop_url, item_svg
from review.benchmark.sheets import Column, Sheet

_MOST_LABELS: Final = 24
_MOST_ERRORS: Final = 12
_MOST_FINDINGS: Final = 200
_POLICY: Final = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE: Final = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2230 }
body { max-width: 1240px; margin: 0 auto; padding: 24px }
h1 { font-size: 28px; margin: 0 } h2 { margin: 40px 0 8px; border-bottom: 1px solid #dce1e8 }
h3 { font-size: 15px; margin: 20px 0 6px } h1, h3, li, figcaption { overflow-wrap: anywhere }
p, small, .muted { color: #5b6778 } small { display: block; font-size: 12px }
.wide { overflow-x: auto } .grid { display: flex; flex-wrap: wrap; gap: 12px }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 12px; text-align: right; vertical-align: top; border-bottom: 1px solid #e9edf3 }
td { white-space: nowrap } th { color: #5b6778; vertical-align: bottom } .text { text-align: left }
.matrix td, .matrix th { padding: 3px 7px; font-size: 13px }
.matrix thead th + th { writing-mode: vertical-rl; text-align: right }
svg { max-width: 100%; height: auto } svg.item { width: 100%; max-height: 400px; overflow: hidden }
figure { margin: 0; width: 376px; max-width: 90% }
figure { padding: 12px; border: 1px solid #dce1e8; border-radius: 8px }
figcaption { font-weight: 600 } ol { margin: 6px 0 0; padding-left: 24px; font-size: 13px }
figure, svg, tr { break-inside: avoid }
"""


def page(title: str, subtitle: str, parts: Iterable[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escaped(title)}</title><style>{_STYLE}</style></head><body>\n"
        f"<h1>{escaped(title)}</h1>{paragraph(subtitle)}\n" + "\n".join(parts) + "\n</body></html>\n"
    )


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{escaped(text)}</h{level}>"


def paragraph(text: str) -> str:
    return f"<p>{escaped(text)}</p>"


def table(sheet: Sheet) -> str:
    kinds = ["" if column.shown else ' class="text"' for column in sheet.columns]
    head = "".join(f"<th{kinds[at]}>{escaped(column.title)}</th>" for at, column in enumerate(sheet.columns))
    rows = (
        "".join(f"<td{kinds[at]}>{escaped(main)}{_small(ends)}</td>" for at, (main, ends) in enumerate(row))
        for row in sheet.worded()
    )
    return _table("", head, rows)


def charts(shown: Iterable[Chart]) -> str:
    return f'<div class="grid">{"".join(map(chart_svg, shown))}</div>'


def labels_of(matrix: Matrix, most: int | None = None) -> list[str]:
    """In order, with "nothing" last. With `most`, only those that are confused most often."""
    confused = Counter({label: 0 for cell in matrix.counts for label in cell})
    for (true, given), count in matrix.counts.items():
        if true != given:
            confused.update({true: count, given: count})
    chosen = (label for label, _ in confused.most_common(most))
    return sorted(chosen, key=lambda label: (label == NOTHING, natural_key(label)))


def confusion(matrix: Matrix) -> str:
    labels, every = labels_of(matrix, _MOST_LABELS), len(labels_of(matrix))

    def cell(true: str, given: str) -> str:
        if (share := matrix.shares.get((true, given))) is None:
            return "<td></td>"
        main, ends = Column("", percent).words(share)
        shade = f"{COLOURS['right' if true == given else 'wrong']}{round(24 + 90 * (share.value or 0)):02x}"
        about = f"{main} of the row" + (f" ({ends})" if ends else "")
        return f'<td style="background: {shade}" title="{about}">{matrix.counts[true, given]:,}</td>'

    head = "<th>Truth \\ result</th>" + "".join(f"<th>{escaped(label)}</th>" for label in labels)
    rows = (f"<th>{escaped(true)}</th>" + "".join(cell(true, one) for one in labels) for true in labels)
    cut = f"The {len(labels)} of {every:,} labels that are confused most. The CSV table has all."
    return _table("matrix", head, rows) + (paragraph(cut) if every > len(labels) else "")


def item(examined: Examined, systems: Sequence[str], number: int) -> str:
    url, figures = backdrop_url(examined), []
    image_id = f"image-{number}" if url else ""
    for at, system in enumerate(systems):
        errors = [one for one in examined.remarks[at] if one.kind in ERRORS]
        listed = "".join(
            f"<li><b>{one.kind.capitalize()}:</b> {escaped(one.text)}"
            f"{' <i>(every system)</i>' * (one.element_id in examined.suspect)}</li>"
            for one in errors[:_MOST_ERRORS]
        )
        more = f"And {len(errors) - _MOST_ERRORS:,} more." if len(errors) > _MOST_ERRORS else ""
        figures.append(
            f"<figure><figcaption>{escaped(system)}</figcaption>{item_svg(examined, at, image_id)}"
            f"<ol>{listed}</ol>{_small(more if errors else 'No errors.')}</figure>"
        )
    shared = f'<image id="{image_id}" width="1" height="1" preserveAspectRatio="none" href="{url}"/>'
    kept = f'<svg width="0" height="0" style="position: absolute"><defs>{shared}</defs></svg>' if url else ""
    return f'{heading(examined.name, 3)}{kept}<div class="grid">{"".join(figures)}</div>'


def notes(lines: Sequence[str], findings: Sequence[Finding]) -> str:
    said = [f"{one.severity.capitalize()}: {one}" for one in findings[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        said.append(f"And {len(findings) - _MOST_FINDINGS:,} more, which the JSON file lists.")
    listed = "".join(f"<li>{escaped(line)}</li>" for line in (*lines, *said))
    return f'{heading("Notes")}<ul class="muted">{listed}</ul>'


def _small(text: str) -> str:
    return f"<small>{escaped(text)}</small>" if text else ""


def _table(kind: str, head: str, rows: Iterable[str]) -> str:
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="wide"><table class="{kind}"><thead><tr>{head}</tr></thead>\n{body}</table></div>'
