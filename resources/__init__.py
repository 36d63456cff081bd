"""Files that ship with the program: icons, themes and schemas."""

from pathlib import Path

FOLDER = Path(__file__).parent
