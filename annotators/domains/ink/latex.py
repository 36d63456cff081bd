"""Between documents and LaTeX: what the rest of the application uses."""

from annotators.domains.ink.latex_comparing import Disagreement, agrees, disagreement
from annotators.domains.ink.latex_writing import to_latex
from annotators.domains.ink.offering import offers, symbols_of

__all__ = ["Disagreement", "agrees", "disagreement", "offers", "symbols_of", "to_latex"]
