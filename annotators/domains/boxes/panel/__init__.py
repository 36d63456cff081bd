"""The boxes domain's part of the window."""

from annotators.domains.boxes.panel.strip import BoxesPanel

PANEL = BoxesPanel
