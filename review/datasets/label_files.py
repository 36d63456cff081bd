"""Reads the files that set a dataset's labels, their models and the grammar."""

import re
from pathlib import Path
from typing import Final

from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.files import names as file_names
from annotators.core.files.single import text_of
from annotators.core.files.tree import open_tree
from annotators.core.label_models import by_stem, model_label, possible_models
from annotators.core.labels import Label
from annotators.core.limits import MAX_LABELS
from annotators.core.report import Report
from review.workflow.datasets import label_name

_MAX_BYTES: Final = 4_000_000


def read_label_list(path: Path) -> list[str]:
    """One name on each line."""
    names = []
    for number, line in enumerate(_text_of(path).split("\n"), start=1):
        try:
            names += [label_name(line)] if line.strip() else []
        except InputError as error:
            raise InputError(error.message, f"{path}:{number}") from error
    if not 0 < len(names) <= MAX_LABELS:
        raise InputError(f"The file must list 1 to {MAX_LABELS:,} labels, one on each line.", str(path))
    return list(dict.fromkeys(names))


def read_models(path: Path, report: Report) -> list[Label]:
    """A label for each stem in a folder or zip, or for one file. A bad file is an error in `report`."""
    labels = []
    with open_tree(path, report) as tree:
        groups = by_stem(
            [tree.only] if tree.only else sorted(possible_models(tree), key=file_names.natural_key)
        )
        if not 0 < len(groups) <= MAX_LABELS:
            raise InputError(f"There must be 1 to {MAX_LABELS:,} models here: images, SVG or VEC.", str(path))
        report.progress.begin("Reading the models", len(groups))
        for stem, group in groups.items():
            report.progress.step()
            if len({file_names.folder_of(file) for file in group}) > 1:
                report.warn(", ".join(group[:3]), "Files of one name in several folders made one label.")
            try:
                labels.append(model_label(tree, label_name(stem), group, report.error))
            except InputError as error:
                report.error(group[0], error.message)
    if not any(labels):
        first = next(finding for finding in report.findings if finding.severity == "error")
        raise InputError(first.message, first.where)
    return [label for label in labels if label]


def read_grammar(path: Path, domain: Domain) -> str:
    if domain.check_grammar is None:
        raise InputError(f"A dataset of {domain.key} cannot have a grammar.")
    text = _text_of(path)
    try:
        domain.check_grammar(text)
    except InputError as error:
        line = re.search(r"[0-9]+$", error.where)
        raise InputError(error.message, f"{path}:{line[0]}" if line else str(path)) from error
    return text


def _text_of(path: Path) -> str:
    report = Report()
    text = text_of(path, _MAX_BYTES, report)
    if report.findings:
        # A label that was guessed wrongly could never be removed again.
        raise InputError("The text is not Unicode. Save the file as UTF-8.", str(path))
    return text
