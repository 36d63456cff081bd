"""What an exported release keeps back on request: people's names, and the truth of the test split."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

from msgspec import structs

from annotators.core.files.placing import load_source
from annotators.core.ink import Ink
from annotators.core.inkml import read_ink, write_ink
from annotators.core.inkml_anonymous import anonymous
from annotators.core.report import Report
from annotators.core.samples import Provenance, Sample, Source
from storage.records import folded


@dataclass
class Pseudonyms:
    """Numbers people as they first appear. A number owes nothing to the name, so no guess can be tested."""

    _by_folded: dict[str, str] = field(default_factory=dict)
    _by_name: dict[str, str] = field(default_factory=dict)

    def of(self, name: str) -> str:
        if name not in self._by_name:
            following = f"person-{len(self._by_folded) + 1}"
            self._by_name[name] = self._by_folded.setdefault(folded(name), following)
        return self._by_name[name]

    def in_text(self, text: str) -> str:
        return self.pattern().sub(lambda match: self._by_folded.get(folded(match[0]), "person"), text)

    def pattern(self) -> re.Pattern[str]:
        """Finds the names that were met so far, as whole words."""
        longest_first = sorted(self._by_name, key=lambda name: (-len(name), name))
        choices = "|".join(map(re.escape, longest_first))
        return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)

    def provenance(self, real: Provenance) -> Provenance:
        """The reasons go too: they may name anyone, and their wording tells who wrote them."""
        authors = tuple(map(self.of, real.authors))
        verdicts = tuple(structs.replace(v, validator=self.of(v.validator), reason="") for v in real.verdicts)
        return structs.replace(real, authors=authors, verdicts=verdicts)

    def tags(self, real: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        """One writer's items stay together."""
        return tuple((name, self.of(value) if name == "writer" else value) for name, value in real)


def without_writer(sample: Sample, report: Report | None) -> Sample:
    """For ink, whose file may name a member as its writer."""
    return replace(sample, source=Source(partial(_anonymous, sample, report)))


def without_truth(sample: Sample, *, is_ink: bool) -> Sample:
    """The reasons for a rejection tell of the truth, and an InkML file may hold all of it."""
    provenance = sample.provenance
    if provenance:
        verdicts = tuple(structs.replace(verdict, reason="") for verdict in provenance.verdicts)
        provenance = structs.replace(provenance, verdicts=verdicts)
    source = Source(partial(_strokes_alone, sample)) if is_ink else sample.source
    return replace(sample, document=None, source=source, provenance=provenance, withheld=True)


def _anonymous(sample: Sample, report: Report | None) -> bytes:
    return anonymous(load_source(sample) or b"", sample.name, report or Report())


def _strokes_alone(sample: Sample) -> bytes:
    """A new file, since even the nesting of the old one's traces shows the symbols."""
    ink = read_ink(load_source(sample) or b"", sample.name, Report())
    notes = {kind: text for kind, text in ink.notes.items() if kind.lower() == "copyright"}
    return write_ink(Ink(ink.strokes, notes=notes))
