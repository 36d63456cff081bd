"""The flowchart domain's part of the window."""

from annotators.domains.flowchart.panel.side import FlowchartPanel

PANEL = FlowchartPanel
