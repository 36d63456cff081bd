"""A drawing, or a part of it, as pixels."""

import io

from PIL import Image

from annotators.core import drawing_child, drawing_process
from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.core.svg import NAMESPACE, Drawing


def render(
    drawing: Drawing,
    size: tuple[int, int],
    zoom: float = 1.0,
    corner: tuple[int, int] = (0, 0),
    progress: Progress | None = None,
) -> Image.Image:
    """RGB on white: `size` pixels of the item enlarged by `zoom`, from the enlarged pixel `corner`."""
    start = (
        f'<svg xmlns="{NAMESPACE}" width="{size[0]}" height="{size[1]}">'
        f'<g transform="translate({-corner[0]} {-corner[1]}) scale({zoom * drawing.scale})">'
    )
    job = drawing_child.SVG_WITH_TEXT if drawing.has_text else drawing_child.SVG
    svg, seconds = start.encode() + drawing.markup + b"</g></svg>", drawing_process.seconds_for(size)
    if (reply := drawing_process.ask(job, svg, seconds, progress=progress)) is None:
        raise InputError(
            f"The drawing takes more than {seconds} seconds or too much memory to draw. "
            "Simplify its filters and patterns, or save it as a PNG."
        )
    if not reply.done:
        raise InputError(f"The drawing cannot be drawn ({reply.data.decode(errors='replace')}).")
    return Image.open(io.BytesIO(reply.data), formats=("PNG",)).convert("RGB")
