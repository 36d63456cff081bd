"""The formats of other tools that hold boxes."""

from annotators.core.formats import Format

FORMATS: tuple[Format, ...] = ()
