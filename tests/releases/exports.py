"""Makes releases and exports them. As a program, it prints the digest of every export of a workspace."""

import hashlib
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from review.datasets import releases, splits_setting
from review.datasets.files import formats_of
from review.datasets.importing import ImportRequest, import_collection
from review.datasets.release_export import export_release
from review.workflow import datasets, items
from review.workflow.workspace import Workspace
from tests.workflow.team import Team

MANIFEST = "truthmark-manifest.json"
SPLITS = ("train", "validation", "test")


def release_of(workspace, collection, splits=SPLITS, **more):
    """The designer draws every sample, two validators approve, and the lead releases them as "v1"."""
    team, samples = Team(workspace, collection.name), list(collection.samples)
    bare = replace(collection, samples=[replace(sample, document=None) for sample in samples])
    import_collection(team.lead, ImportRequest(collection.name), bare, Report())
    for sample, split in zip(samples, splits, strict=True):
        team.validate(sample.name, sample.document)
        item = items.named(workspace, team.dataset, sample.name)
        splits_setting.tag_items(team.lead, team.dataset.id, [item.id], "split", split)
    return releases.create(team.lead, team.dataset, "v1", Report(), **more)


def export(workspace, dataset, out, key="xml", name="v1", report=None, options=None, **more):
    release = releases.named(workspace, datasets.named(workspace, dataset), name)
    return export_release(workspace, release, out, key, options or WriteOptions(), report or Report(), **more)


def files_in(path):
    if path.is_dir():
        return {
            file.relative_to(path).as_posix(): file.read_bytes() for file in path.rglob("*") if file.is_file()
        }
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def manifest_in(path):
    return json.loads(files_in(path)[MANIFEST])


def export_all(workspace, folder, **more):
    """A zip for each writable format of each dataset that is named after its domain."""
    made = {}
    for dataset in datasets.all_datasets(workspace):
        for known in formats_of(dataset.domain) if dataset.name == dataset.domain else ():
            if known.write:
                out = made[dataset.name, known.key] = folder / f"{dataset.name}-{known.key}.zip"
                export(workspace, dataset.name, out, known.key, **more)
    return made


def digests(made):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in made.values()}


if __name__ == "__main__":
    with Workspace.open(sys.argv[1]) as opened:
        print(json.dumps(digests(export_all(opened, Path(sys.argv[2])))))
