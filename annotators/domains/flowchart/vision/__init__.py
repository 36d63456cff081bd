"""What the pixels of a flowchart show. It imports scipy, so import it on first use."""

from annotators.domains.flowchart.vision.coverage import unexplained
from annotators.domains.flowchart.vision.finding import Found, shape_at, text_at, type_in
from annotators.domains.flowchart.vision.proposing import Proposal, proposed_edges
from annotators.domains.flowchart.vision.sheet import prepare

__all__ = ["Found", "Proposal", "prepare", "proposed_edges", "shape_at", "text_at", "type_in", "unexplained"]
