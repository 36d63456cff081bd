"""The symmetry domain's part of the window."""

from annotators.domains.symmetry.panel.strip import SymmetryPanel

PANEL = SymmetryPanel
