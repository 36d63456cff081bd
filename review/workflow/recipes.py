"""How generated truth came about. Nobody judges it, so its recipe stands where a quorum would."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from annotators.core.errors import InputError
from annotators.core.samples import Provenance
from storage.records import RecipeRow


class Original(Struct, frozen=True):
    """The validated work that a degraded copy was made from, as it stood then."""

    dataset: str
    item: str
    provenance: Provenance
    # ISO 8601, UTC.
    submitted: str
    validated: str


class Recipe(Struct, frozen=True, omit_defaults=True):
    kind: Literal["generated", "degraded"]
    # The member who had it generated.
    by: str
    # What the generator needs to make it again. Only "seed" may give the truth away.
    steps: dict[str, Any]
    original: Original | None = None


def read(row: RecipeRow) -> Recipe:
    try:
        return msgspec.json.decode(row.body, type=Recipe)
    except msgspec.DecodeError as error:
        raise InputError(f"Its recipe is damaged ({error}).") from error


def provenance(recipe: Recipe) -> Provenance:
    """A degraded copy keeps the authors, quorum and verdicts of its original."""
    if recipe.original:
        return msgspec.structs.replace(recipe.original.provenance, state="generated")
    return Provenance("generated", 1, 0, (recipe.by,))
