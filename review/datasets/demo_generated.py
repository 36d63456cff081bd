"""The demo's generated truth: symbols made from models, and a degraded copy of validated work."""

from annotators.core.report import Report
from annotators.degrade.models import library
from annotators.degrade.recipe import ANY_ROTATION, NOISE_LEVELS, USUAL_SCALING, Recipe
from annotators.degrade.symbols import SymbolTest
from review.datasets import generated
from review.workflow import datasets
from review.workflow.workspace import Actor


def stage_generated(lead: Actor) -> None:
    plans = datasets.named(lead.workspace, "Floor plans")
    recipe = Recipe((-4.0, 4.0), resolution=0.6, noise=NOISE_LEVELS[1])
    generated.degrade_dataset(lead, plans, f"{plans.name}, degraded", recipe, 0, Report())
    recipe = Recipe(ANY_ROTATION, USUAL_SCALING, noise=NOISE_LEVELS[1], distortion=0.01)
    generated.generate_dataset(
        lead, "Symbols", SymbolTest("symbol", library()[:10], recipe, 20, 0, 384), Report()
    )
