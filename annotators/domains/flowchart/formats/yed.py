"""Translates the graphics in yEd's GraphML to the values that ours has."""

from typing import Final

from annotators.core.files.decoding import Node as Tag
from annotators.core.files.decoding import number

_FLOWCHART: Final = "com.yworks.flowchart."
_SYMBOLS: Final = {
    "start1": "oval",
    "start2": "circle",
    "terminator": "oval",
    "process": "rectangle",
    "predefinedProcess": "double-rectangle",
    "decision": "diamond",
    "preparation": "diamond",
    "data": "parallelogram",
    "dataBase": "cylinder",
    "directData": "cylinder",
    "onPageReference": "circle",
}


def node_values(graphics: Tag) -> dict[str, str]:
    values = {"text": _text(graphics, "NodeLabel")}
    shape, symbol = graphics.find(".//{*}Shape"), graphics.find(".//{*}GenericNode")
    if shape is not None:
        values["type"] = shape.get("type", "")
    elif symbol is not None:
        name = symbol.get("configuration", "").removeprefix(_FLOWCHART)
        values["type"] = _SYMBOLS.get(name, name)
    if (geometry := graphics.find(".//{*}Geometry")) is not None:
        x, y, width, height = (
            number(geometry.get(name), f"“{name}”") for name in ("x", "y", "width", "height")
        )
        values |= {"left": str(x), "top": str(y), "right": str(x + width), "bottom": str(y + height)}
        if values.get("type") == "ellipse" and width == height:
            values["type"] = "circle"
    return values


def edge_values(graphics: Tag) -> dict[str, str]:
    """An edge is directed if it is drawn so. "reversed" says that its only arrowhead is at its source."""
    points = graphics.iterfind(".//{*}Path/{*}Point")
    values = {
        "text": _text(graphics, "EdgeLabel"),
        "bends": " ".join(f"{point.get('x')},{point.get('y')}" for point in points),
    }
    if (style := graphics.find(".//{*}LineStyle")) is not None:
        values["type"] = style.get("type", "line")
    if (arrows := graphics.find(".//{*}Arrows")) is not None:
        source, target = (arrows.get(end, "none") != "none" for end in ("source", "target"))
        values["directed"] = str(source != target)
        values["arrowheads"] = "both" if source and target else "reversed" if source else ""
    return values


def _text(graphics: Tag, label: str) -> str:
    # A label's children say where it stands. A group has the same label twice, open and closed.
    texts = ((tag.text or "").strip() for tag in graphics.iterfind(f".//{{*}}{label}"))
    return " ".join(dict.fromkeys(filter(None, texts)))
