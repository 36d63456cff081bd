import shutil
from dataclasses import replace

import pytest

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.samples import Collection
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Box
from review.workflow.workspace import Workspace
from tests.backup.conftest import empty, logins
from tests.cli.conftest import run
from tests.formats.making import picture, sample
from tests.releases.exports import export, export_all, release_of
from tests.workflow.fixtures import template
from tests.workflow.team import Team

__all__ = ["empty", "logins", "run", "template"]


def _words():
    def page(name, shade, *texts):
        boxes = (
            Box(10.0 + 50 * at, 30.0, 50.0 + 50 * at, 70.0, id=f"e{at}", label="word", text=text)
            for at, text in enumerate(texts)
        )
        return sample(name, data=picture(shade=shade), document=Document(tuple(boxes)))

    pages = [page("a.png", 1, "one"), page("sub/bé.png", 2, "two"), page("c.png", 3, "hidden", "unseen")]
    return Collection("boxes", pages, LabelSet.named(["word", "figure"]))


@pytest.fixture(scope="session")
def released_template(template, tmp_path_factory):
    """A dataset for each domain, named after it, with an item in each split of the release "v1"."""
    path = shutil.copy(template, tmp_path_factory.mktemp("released"))
    with Workspace.open(path) as workspace:
        for key, domain in all_domains().items():
            release_of(workspace, replace(_words() if key == "boxes" else domain.examples(3), name=key))
    return path


@pytest.fixture
def team(released_template, tmp_path):
    with Workspace.open(shutil.copy(released_template, tmp_path)) as workspace:
        yield Team(workspace, "boxes")


@pytest.fixture(scope="session")
def zips(released_template, tmp_path_factory):
    with Workspace.open(released_template) as workspace:
        return export_all(workspace, tmp_path_factory.mktemp("zips"))


@pytest.fixture(scope="session")
def folder_template(released_template, tmp_path_factory):
    with Workspace.open(released_template) as workspace:
        export(workspace, "boxes", out := tmp_path_factory.mktemp("folder") / "out")
    return out


@pytest.fixture
def folder(folder_template, tmp_path):
    return shutil.copytree(folder_template, tmp_path / "out")
