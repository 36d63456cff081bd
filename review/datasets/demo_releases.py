"""The demo's splits and releases: one withdrawn, one superseded and one current."""

from annotators.core.report import Report
from review.datasets import releases, splits_setting
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor


def stage_releases(lead: Actor, dataset: Dataset) -> None:
    early = releases.create(lead, dataset, "0.9", Report())
    releases.withdraw(lead, early, "It was made before the splits were drawn.")
    splits_setting.draw(lead, dataset.id, splits_setting.Draw(shares=(50, 25, 25)), Report())
    releases.create(lead, dataset, "1.0", Report(), notes="The first release with splits.")
    notes = "Adds the reopened item as it was last validated."
    releases.create(lead, dataset, "1.1", Report(), notes=notes, supersedes="1.0", last_validated=True)
