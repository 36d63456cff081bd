"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row] for row in rows
    )
    return out.getvalue()


def _is_formula(text: str) -> bool:
    return len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@"))
