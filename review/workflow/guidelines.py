"""A guideline's text and pictures, as they go into a workspace and come out."""

from annotators.core import guideline
from annotators.core.errors import InputError
from annotators.core.guideline import Pictures
from storage import versions
from storage.store import Transaction


def pictures(tx: Transaction, dataset_id: int, text: str) -> dict[str, bytes]:
    """Those that one version's text names, by their paths in an export."""
    names = guideline.picture_names(text)
    return dict(sorted(versions.pictures(tx, dataset_id, names).items())) if names else {}


def store_pictures(tx: Transaction, dataset_id: int, member_id: int, text: str, offered: Pictures) -> None:
    """Only those that the text names are kept."""
    names = guideline.picture_names(text)
    if len(names) > guideline.MAX_PICTURES:
        raise InputError(f"A guideline can have up to {guideline.MAX_PICTURES} pictures.")
    if new := {name: offered[name] for name in names if name in offered}:
        for name, data in new.items():
            guideline.check_picture(name, data)
        versions.add_pictures(tx, dataset_id, member_id, new)


def check_length(text: str) -> None:
    if len(text) > guideline.MAX_LETTERS:
        raise InputError(f"A guideline can have up to {guideline.MAX_LETTERS:,} characters.")
