"""The manual, as a Markdown reader sees it."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


@cache
def tokens_of(path):
    return MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))


def spans_of(path, *kinds):
    return [span for token in tokens_of(path) for span in token.children or () if span.type in kinds]


def blocks_of(path, *languages):
    return [one for one in tokens_of(path) if one.type == "fence" and one.info.strip() in languages]


def anchors_of(path):
    """As GitHub makes them."""
    tokens, anchors = tokens_of(path), []
    for heading in (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"):
        text = "".join(span.content for span in heading.children)
        anchors.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return {
        f"{anchor}-{earlier}" if (earlier := anchors[:at].count(anchor)) else anchor
        for at, anchor in enumerate(anchors)
    }
