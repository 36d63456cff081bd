"""The formats that hold symmetries."""

from annotators.core.formats import Format

FORMATS: tuple[Format, ...] = ()
