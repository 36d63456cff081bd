"""Samples that were read once, and can be gone through again without filling the memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, Final

from annotators.core.samples import Sample, Source
from annotators.core.spool import Spool, fetch, shelve

_FIELDS: Final = [field.name for field in fields(Sample)]
_SOURCE: Final = _FIELDS.index("source")
_BUT_SOURCE: Final = attrgetter(*(name for name in _FIELDS if name != "source"))


class KeptSamples(Sequence[Sample]):
    def __init__(self, samples: Iterable[Sample] = ()) -> None:
        self._spool, self._held = Spool(), list[Any]()
        # These hold on to open files and databases.
        self._sources: list[Source | None] = []
        for sample in samples:
            self.append(sample)

    def append(self, sample: Sample) -> None:
        self._held.append(shelve(self._spool, _BUT_SOURCE(sample)))
        self._sources.append(sample.source)

    def __len__(self) -> int:
        return len(self._held)

    def __getitem__(self, index: Any) -> Any:
        values = list(fetch(self._held[index]))
        values.insert(_SOURCE, self._sources[index])
        return Sample(*values)

    def __iter__(self) -> Iterator[Sample]:
        return map(self.__getitem__, range(len(self)))
