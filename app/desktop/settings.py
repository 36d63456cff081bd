"""What the window remembers between runs. None of it is anyone's work, so damage only resets it."""

import contextlib
import os

import msgspec

from review.home import home

_MOST_RECENT = 8
TEXT_PIXELS = range(10, 49)


class Place(msgspec.Struct):
    """Where someone left off in one workspace."""

    path: str
    member_id: int = 0
    dataset_id: int = 0
    item_id: int = 0
    page: str = "annotate"


class Settings(msgspec.Struct):
    theme: str = "system"
    geometry: bytes = b""
    recent: list[Place] = []
    # The workspace made for each folder, so that opening the folder again comes back to it.
    folders: dict[str, str] = {}
    resume: bool = False
    shortcuts: dict[str, list[str]] = {}
    switches: dict[str, bool] = {}
    export_format: str = "xml"
    # For what is transcribed. Empty and 0 are automatic.
    text_font: str = ""
    text_pixels: int = 0
    # What the Score page was last given, by workspace and dataset.
    scoring: dict[str, list[str]] = {}

    @staticmethod
    def load() -> "Settings":
        try:
            return msgspec.json.decode((home() / "settings.json").read_bytes(), type=Settings)
        except (OSError, msgspec.DecodeError):
            return Settings()

    def save(self) -> None:
        with contextlib.suppress(OSError, UnicodeError):
            home().mkdir(parents=True, exist_ok=True)
            written = home() / f"settings.{os.getpid()}.json"
            written.write_bytes(msgspec.json.format(msgspec.json.encode(self)))
            written.replace(home() / "settings.json")

    def visit(self, path: str) -> Place:
        place = next((known for known in self.recent if known.path == path), Place(path))
        self.recent = [place, *(known for known in self.recent if known is not place)][:_MOST_RECENT]
        return place
