"""What a MAT file holds, whatever its version, and how much of it is accepted."""

from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.report import Progress

MAX_BYTES: Final = 250_000_000
MAX_ARRAYS: Final = 1_000_000
MAX_DEPTH: Final = 16
DAMAGED: Final = "This MAT file is damaged or incomplete."


class Cells(NamedTuple):
    rows: int
    # Column by column, as MATLAB counts.
    items: "list[Array]"


class Structs(NamedTuple):
    items: "list[dict[str, Array]]"


# None stands for what no layout uses, such as a sparse matrix or an object.
Array: TypeAlias = NDArray[Any] | str | Cells | Structs | None


@dataclass
class Budget:
    """Sizes that a file claims are charged before anything is made of that size."""

    progress: Progress
    most_arrays: int = MAX_ARRAYS
    arrays: int = 0
    size: int = 0

    def charge(self, *, arrays: int = 0, size: int = 0, depth: int = 0) -> None:
        self.progress.check()
        self.arrays, self.size = self.arrays + arrays, self.size + size
        if self.size > MAX_BYTES:
            raise InputError(f"The file unpacks to more than {MAX_BYTES:,} bytes, which is the limit.")
        if self.arrays > self.most_arrays:
            raise InputError(f"The file holds more than {self.most_arrays:,} arrays, which is the limit.")
        if depth > MAX_DEPTH:
            raise InputError(f"Cells and structs are nested more than {MAX_DEPTH} deep, which is the limit.")


def text_of(codes: NDArray[Any], budget: Budget) -> str | Cells:
    """A matrix of UTF-16 codes holds one text in each row."""
    budget.charge(arrays=len(codes) if len(codes) > 1 else 0)
    if codes.dtype.kind == "f" and not ((codes >= 0) & (codes < 2**16)).all():
        raise InputError(DAMAGED)
    rows: list[Array] = [row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in codes]
    return Cells(len(rows), rows) if len(rows) > 1 else "".join(map(str, rows))
