"""The formats that hold flowcharts."""

from annotators.core.formats import Format

FORMATS: tuple[Format, ...] = ()
