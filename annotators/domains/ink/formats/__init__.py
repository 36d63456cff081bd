"""The formats of CROHME."""

from annotators.core.formats import Format
from annotators.domains.ink.formats.inkml import INKML

FORMATS: tuple[Format, ...] = (INKML,)
