"""What the demo's lead does to whole datasets: releases, flags, generated truth and changed rules."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Final

from annotators.core import guideline
from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.degrade.models import library
from annotators.degrade.recipe import ANY_ROTATION, NOISE_LEVELS, USUAL_SCALING, Recipe
from annotators.degrade.symbols import SymbolTest
from review.datasets import generated, releases, splits_setting
from review.datasets.importing import ImportRequest, import_collection
from review.quality import flags
from review.workflow import datasets, items, queue, revisions, saved_filters, sizes
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.filters import OLD, Criteria
from review.workflow.workspace import Actor
from storage.listing import Filter

_SHRUNK: Final = 0.1
_ADDITION: Final = """

## Check the edges

Look along all four edges before you submit. What is cut off there is still marked.

"""


def stage_releases(lead: Actor, dataset: Dataset) -> None:
    """One withdrawn, one superseded and one current."""
    early = releases.create(lead, dataset, "0.9", Report())
    releases.withdraw(lead, early, "It was made before the splits were drawn.")
    splits_setting.draw(lead, dataset.id, splits_setting.Draw(shares=(50, 25, 25)), Report())
    releases.create(lead, dataset, "1.0", Report(), notes="The first release with splits.")
    notes = "Adds the reopened item as it was last validated."
    releases.create(lead, dataset, "1.1", Report(), notes=notes, supersedes="1.0", last_validated=True)


def stage_flags(lead: Actor, dataset: Dataset, sample: Sample) -> None:
    """A source that was imported twice, with a shape that slipped."""
    path = PurePosixPath(sample.name)
    copy = replace(sample, name=str(path.with_stem(f"{path.stem}_copy")), document=None)
    import_collection(lead, ImportRequest(dataset.name), Collection(dataset.domain, [copy]), Report())
    document, usual = sample.document or Document(), flags.norms(lead.workspace, dataset).usual
    for element in document.elements:
        if sizes.group(element) in usual and not element.ends and (extent := element.extent(document)):
            x, y = (edge * (1 - _SHRUNK) for edge in extent[:2])
            document = document.put(element.transformed(Matrix(_SHRUNK, 0, 0, _SHRUNK, x, y)))
            break
    revisions.submit(lead, Work(items.named(lead.workspace, dataset, copy.name).id, 0, document))


def stage_generated(lead: Actor) -> None:
    """A degraded copy of validated work, and symbols made from models."""
    plans = datasets.named(lead.workspace, "Floor plans")
    recipe = Recipe((-4.0, 4.0), resolution=0.6, noise=NOISE_LEVELS[1])
    generated.degrade_dataset(lead, plans, f"{plans.name}, degraded", recipe, 0, Report())
    recipe = Recipe(ANY_ROTATION, USUAL_SCALING, noise=NOISE_LEVELS[1], distortion=0.01)
    generated.generate_dataset(
        lead, "Symbols", SymbolTest("symbol", library()[:10], recipe, 20, 0, 384), Report()
    )


def change_rules(lead: Actor, dataset: Dataset) -> None:
    """Gives a dataset of images tags, a saved filter, and a guideline that changed while work went on."""
    listed = queue.everything(lead, Filter(dataset.id, lead.member_id))
    half = len(listed) // 2
    for batch, some in (("first", listed[:half]), ("second", listed[half:])):
        splits_setting.tag_items(lead, dataset.id, [item.id for item in some], "batch", batch)
    name, data = guideline.as_picture(lead.workspace.source_bytes(listed[0].source))
    text = dataset.guideline + _ADDITION + guideline.reference(name, "A whole item, up to its edges")
    datasets.revise(lead, dataset, guideline=text, pictures={name: data})
    saved_filters.save(lead, dataset, "Validated under an earlier guideline", Criteria(guideline=OLD))
