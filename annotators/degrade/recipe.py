"""What is done to an image or to ink. A recipe and a seed settle the outcome."""

import hashlib
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from annotators.core.errors import InputError

if TYPE_CHECKING:
    from numpy.random import Generator

# JSON readers that use doubles keep whole numbers up to here.
MAX_SEED: Final = 2**53 - 1
MAX_DISTORTION: Final = 0.1
MIN_SCALE: Final = 0.1
MAX_SCALE: Final = 4.0
MIN_RESOLUTION: Final = 0.05
MAX_SHARE: Final = 0.5
MAX_CLOSING: Final = 10
# Slower decay would reach beyond the distances that fit a byte.
MIN_DECAY: Final = 0.005


class Noise(Struct, frozen=True, forbid_unknown_fields=True):
    """Kanungo's model. At distance d from the other colour, ink flips with alpha0 exp(-alpha d²) + eta."""

    alpha0: float
    alpha: float
    # The same for paper.
    beta0: float
    beta: float
    eta: float = 0.0
    # The ink is then closed with a square of side 2 closing + 1.
    closing: int = 0


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    # Each image draws its own value from these two ranges. Degrees run clockwise.
    rotation: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    # The share of the pixels along each side that is left; for ink, of the pen's samples.
    resolution: float = 1.0
    noise: Noise | None = None
    # How far points move, as a share of the size.
    distortion: float = 0.0
    # Shares of the primitives.
    missing: float = 0.0
    extra: float = 0.0


# Our own, each harsher than the one before. The contest's nine are not published.
NOISE_LEVELS: Final = (
    Noise(0.5, 2.0, 0.5, 2.0),
    Noise(0.5, 0.8, 0.5, 0.8, 0.005),
    Noise(0.5, 0.4, 0.45, 0.5, 0.03),
    Noise(0.5, 0.25, 0.4, 0.45, 0.07),
    Noise(0.5, 0.15, 0.3, 0.4, 0.12),
    Noise(0.5, 0.1, 0.25, 0.35, 0.16),
    Noise(0.48, 0.08, 0.2, 0.3, 0.2),
    Noise(0.45, 0.06, 0.18, 0.3, 0.23),
    Noise(0.42, 0.05, 0.15, 0.3, 0.27),
)
DISTORTION_LEVELS: Final = (0.01, 0.02, 0.04)
ANY_ROTATION: Final = (0.0, 360.0)
USUAL_SCALING: Final = (0.5, 1.2)

# What a domain's truth would not survive, or its source does not have.
_UNSUITED: Final[Mapping[str, Mapping[str, str]]] = {
    "ink": {
        "noise": "Ink has no pixels, so it takes no binary noise.",
        "missing": "A missing stroke would change what was written.",
        "extra": "An extra stroke would change what was written.",
    },
    "symmetry": {"distortion": "Distortion would destroy the symmetries that the truth states."},
}


def noise_level(level: int) -> Noise | None:
    if not 0 <= level <= len(NOISE_LEVELS):
        raise InputError(f"The noise level must be from 0 to {len(NOISE_LEVELS)}, not {level}.")
    return NOISE_LEVELS[level - 1] if level else None


def noise_from(typed: str) -> Noise | None:
    """A level, or the model's parameters in their order."""
    parts = typed.replace(",", " ").split()
    try:
        if len(parts) == 1:
            return noise_level(int(parts[0]))
        if 4 <= len(parts) <= 6:
            alpha0, alpha, beta0, beta, eta = map(float, [*parts, "0"][:5])
            return Noise(alpha0, alpha, beta0, beta, eta, int(parts[5]) if parts[5:] else 0)
    except ValueError:
        pass
    raise InputError(
        f"Noise is a level from 0 to {len(NOISE_LEVELS)}, "
        "or alpha0,alpha,beta0,beta,eta,closing as in 1,2,1,2,0,1."
    )


def distortion_level(level: int) -> float:
    if not 0 <= level <= len(DISTORTION_LEVELS):
        raise InputError(f"The distortion level must be from 0 to {len(DISTORTION_LEVELS)}, not {level}.")
    return DISTORTION_LEVELS[level - 1] if level else 0.0


def mild(domain: str) -> Recipe:
    """Changes every coordinate and leaves an item as readable as it was."""
    recipe = Recipe((-3.0, 3.0), (0.85, 1.15), noise=NOISE_LEVELS[0], distortion=DISTORTION_LEVELS[0] / 2)
    return suited(recipe, domain)


def unsuited(domain: str) -> Mapping[str, str]:
    """The fields of a recipe that this domain does not take, with the reasons."""
    return _UNSUITED.get(domain, {})


def suited(recipe: Recipe, domain: str) -> Recipe:
    return replace(recipe, **{name: getattr(Recipe(), name) for name in unsuited(domain)})


def check(recipe: Recipe, domain: str = "") -> None:
    for what, (low, high), least, most in (
        ("rotation", recipe.rotation, -360, 360),
        ("scale", recipe.scale, MIN_SCALE, MAX_SCALE),
    ):
        _within(what, low, least, most)
        _within(what, high, least, most)
        if low > high:
            raise InputError(f"The {what} runs from {low:g} to {high:g}. Give the lower value first.")
    _within("resolution", recipe.resolution * 100, MIN_RESOLUTION * 100, 100, "%")
    _within("distortion", recipe.distortion * 100, 0, MAX_DISTORTION * 100, "%")
    _within("share of missing primitives", recipe.missing * 100, 0, MAX_SHARE * 100, "%")
    _within("share of extra primitives", recipe.extra * 100, 0, MAX_SHARE * 100, "%")
    if noise := recipe.noise:
        for name in ("alpha0", "beta0", "eta"):
            _within(f"noise's {name}", getattr(noise, name), 0, 1)
        for name in ("alpha", "beta"):
            _within(f"noise's {name}", getattr(noise, name), MIN_DECAY, 100)
        _within("noise's closing", noise.closing, 0, MAX_CLOSING)
    for name, reason in unsuited(domain).items():
        if getattr(recipe, name):
            raise InputError(f"{reason} Leave that out of the recipe.")


def _within(what: str, value: float, least: float, most: float, unit: str = "") -> None:
    if not least <= value <= most:
        raise InputError(f"The {what} must be from {least:g}{unit} to {most:g}{unit}, not {value:g}{unit}.")


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED}.")


def recipe_json(recipe: Recipe) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(recipe))
    return plain


def recipe_from(plain: object) -> Recipe:
    try:
        recipe = msgspec.convert(plain, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(f"The recipe cannot be read: {error}") from error
    check(recipe)
    return recipe


def levels(recipe: Recipe) -> dict[str, float]:
    """How hard each kind of degradation is, for charts. Empty for ideal images."""
    found: dict[str, float] = {
        "rotation": recipe.rotation != (0, 0),
        "scaling": recipe.scale != (1, 1),
        "resolution": 1 / recipe.resolution if recipe.resolution < 1 else 0,
        # The three levels double.
        "distortion": _distortion_rank(recipe.distortion / DISTORTION_LEVELS[0]),
        "missing": recipe.missing * 100,
        "extra": recipe.extra * 100,
        "noise": _noise_rank(recipe.noise) if recipe.noise else 0,
    }
    rounded = {kind: round(float(level), 2) or 0.01 for kind, level in found.items() if level}
    return {kind: int(level) if level.is_integer() else level for kind, level in rounded.items()}


def title(recipe: Recipe) -> str:
    """Such as "rotation, noise 3"."""
    words = {
        "rotation": "rotation",
        "scaling": "scaling",
        "resolution": f"resolution {recipe.resolution * 100:g}%",
        "missing": f"{recipe.missing * 100:g}% missing",
        "extra": f"{recipe.extra * 100:g}% extra",
    }
    return (
        ", ".join(words.get(kind, f"{kind} {level:g}") for kind, level in levels(recipe).items()) or "ideal"
    )


def _distortion_rank(times: float) -> float:
    return times if times < 1 else 1 + math.log2(times)


def _noise_rank(noise: Noise) -> float:
    """Noise of a user's own lies among our levels by how much of a stroke six pixels wide it flips."""
    import numpy as np

    def loss(one: Noise) -> float:
        near = (
            one.alpha0 * math.exp(-one.alpha * d * d) + one.beta0 * math.exp(-one.beta * d * d)
            for d in (1, 2, 3)
        )
        return sum(near) / 6 + one.eta

    return float(np.interp(loss(noise), [0, *map(loss, NOISE_LEVELS)], range(len(NOISE_LEVELS) + 1))) or 0.01


def random_for(seed: int, *names: str | int) -> "Generator":
    """One stream for each image, so that no outcome depends on the order or the number of workers."""
    import numpy as np

    digest = hashlib.sha256(msgspec.json.encode([str(seed), *map(ascii, names)])).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(digest)))
