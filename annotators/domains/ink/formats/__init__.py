"""The formats of CROHME."""

from annotators.core.formats import Format
from annotators.domains.ink.formats.inkml import INKML
from annotators.domains.ink.formats.latex import LATEX
from annotators.domains.ink.formats.lg import LG, LG_PRIMITIVE

FORMATS: tuple[Format, ...] = (INKML, LG, LG_PRIMITIVE, LATEX)
