"""What the command line and the window say about generated tests and datasets."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.wording import counted

if TYPE_CHECKING:
    from annotators.degrade.symbols import SymbolTest
    from review.datasets.generated import Outcome


def tests_summary(tests: "Sequence[SymbolTest]", out: Path) -> str:
    images = counted(sum(test.count for test in tests), "image")
    return f"Wrote {counted(len(tests), 'test')} with {images} to {out}."


def dataset_summary(outcome: "Outcome") -> str:
    earlier = f" It had {outcome.present:,} already." if outcome.present else ""
    return f"Added {counted(outcome.added, 'generated item')} to “{outcome.dataset.name}”.{earlier}"
