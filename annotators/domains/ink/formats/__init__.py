"""The formats of CROHME."""

from annotators.core.formats import Format

FORMATS: tuple[Format, ...] = ()
