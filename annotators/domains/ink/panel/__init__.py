"""The ink domain's part of the window."""

from annotators.domains.ink.panel.strip import InkPanel

PANEL = InkPanel
