"""MAT files of version 7.3, which are HDF5. Nothing that leads out of the file is followed."""

import io
import math
import zlib
from collections.abc import Iterable
from importlib import import_module
from typing import Any, Final

import numpy as np

from annotators.core.errors import InputError
from annotators.domains.symmetry.formats.mat_arrays import DAMAGED, Array, Budget, Cells, Structs, text_of

# Each takes HDF5 far longer to open than an array of the older versions takes to read.
MAX_ARRAYS: Final = 100_000

_DEFLATE: Final = 1
# With shuffle and the checksum. For any other, HDF5 would look for a plug-in.
_FILTERS: Final = frozenset({_DEFLATE, 2, 3})
_OUTSIDE: Final = "The file links to data elsewhere, which is not followed. Save it again from MATLAB."
_FAULTS: Final = (
    OSError,
    ValueError,
    KeyError,
    TypeError,
    RuntimeError,
    OverflowError,
    IndexError,
    zlib.error,
)


def load(data: bytes, wanted: Iterable[str], budget: Budget) -> dict[str, Array]:
    try:
        h5py = import_module("h5py")
    except ImportError as error:
        raise InputError(
            "This is a MATLAB 7.3 file, which needs h5py. Run “pip install h5py” in Truthmark's environment "
            "(the extra “matlab”), or save the file in MATLAB with -v7."
        ) from error
    budget.most_arrays = MAX_ARRAYS
    try:
        with h5py.File(io.BytesIO(data), "r") as file:
            reader = _Reader(h5py, file, budget)
            present = set(file)
            return {name: reader.array(reader.member(file, name), 0) for name in wanted if name in present}
    except _FAULTS as error:
        raise InputError(DAMAGED) from error


class _Reader:
    def __init__(self, h5py: Any, file: Any, budget: Budget) -> None:
        self._h5py, self._file, self._budget = h5py, file, budget

    def member(self, group: Any, name: str) -> Any:
        if "/" in name or not isinstance(group.get(name, getlink=True), self._h5py.HardLink):
            raise InputError(_OUTSIDE)
        return group[name]

    def array(self, node: Any, depth: int) -> Array:
        self._budget.charge(depth=depth)
        kind = _class_of(node)
        if isinstance(node, self._h5py.Group):
            return self._structs(node, depth) if kind == "struct" else None
        if not isinstance(node, self._h5py.Dataset):
            return None
        if "MATLAB_empty" in node.attrs:
            return "" if kind == "char" else np.zeros((0, 0))
        if self._is_references(node):
            return Cells(node.shape[-1], self._referred(node, depth))
        if node.dtype.kind not in "iuf" or node.ndim != 2:
            return None
        # HDF5 lists the dimensions the other way round.
        numbers = self._content(node).T if node.size else np.zeros((0, 0))
        return text_of(numbers, self._budget) if kind == "char" else numbers

    def _is_references(self, node: Any) -> bool:
        return (
            isinstance(node, self._h5py.Dataset)
            and node.dtype.kind == "O"
            and (self._h5py.check_ref_dtype(node.dtype) is self._h5py.Reference)
        )

    def _referred(self, node: Any, depth: int) -> list[Array]:
        self._budget.charge(arrays=math.prod(node.shape))
        return [self.array(self._file[reference], depth + 1) for reference in self._content(node).flat]

    def _structs(self, group: Any, depth: int) -> Structs:
        self._budget.charge(arrays=len(group))
        fields = {name: self.member(group, name) for name in group}
        # In an array of structs each field is a list of references that has no class of its own.
        if fields and all(self._is_references(node) and not _class_of(node) for node in fields.values()):
            columns = [self._referred(node, depth) for node in fields.values()]
            return Structs([dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)])
        return Structs([{name: self.array(node, depth + 1) for name, node in fields.items()}])

    def _content(self, node: Any) -> Any:
        if node.external or node.is_virtual:
            raise InputError(_OUTSIDE)
        self._budget.charge(size=math.prod(node.shape) * node.dtype.itemsize)
        if node.chunks:
            self._check_chunks(node)
        return node[()]

    def _check_chunks(self, node: Any) -> None:
        """HDF5 unpacks a chunk to whatever size it has, not to the size that it should have."""
        settings = node.id.get_create_plist()
        filters = [settings.get_filter(at)[0] for at in range(settings.get_nfilters())]
        if not _FILTERS.issuperset(filters) or _DEFLATE in filters[:-2] or filters[-2:] in ([1, 1], [1, 2]):
            raise InputError("The file is packed in a way that MATLAB does not use.")
        size = math.prod(node.chunks) * node.dtype.itemsize
        count = math.prod(-(-whole // part) for whole, part in zip(node.shape, node.chunks, strict=True))
        self._budget.charge(
            arrays=count - 1, size=(count * size) - math.prod(node.shape) * node.dtype.itemsize
        )
        chunks: list[Any] = []
        node.id.chunk_iter(chunks.append)
        if len(chunks) > count or any(chunk.size > 2 * size + 1_024 for chunk in chunks):
            raise InputError(DAMAGED)
        for chunk in chunks if _DEFLATE in filters else ():
            self._budget.charge()
            skipped, packed = node.id.read_direct_chunk(chunk.chunk_offset)
            is_packed = not skipped >> filters.index(_DEFLATE) & 1
            if is_packed and len(zlib.decompressobj().decompress(packed, size + 8)) not in (size, size + 4):
                raise InputError(DAMAGED)


def _class_of(node: Any) -> str:
    # Texts of variable length lie in a heap, which HDF5 can search for ever if it is damaged.
    if "MATLAB_class" not in node.attrs or node.attrs.get_id("MATLAB_class").dtype.kind != "S":
        return ""
    return bytes(node.attrs["MATLAB_class"]).decode("latin-1")
