"""Results that lie beside the demo, so that its Score page has systems to compare."""

from collections.abc import Mapping
from pathlib import Path
from typing import Final

DATASET: Final = "Symbols"


def keep(location: str, results: Mapping[str, bytes]) -> None:
    """`results` holds each system's file, by its name."""
    folder = _folder(location)
    folder.mkdir(exist_ok=True)
    for system, data in results.items():
        (folder / f"{system}.xml").write_bytes(data)


def kept(location: str) -> list[Path]:
    """None for any other workspace."""
    return [] if "://" in location else sorted(_folder(location).glob("*.xml"))


def _folder(location: str) -> Path:
    return Path(f"{location}-demo-results")
