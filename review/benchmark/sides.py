"""Loads the truth or the results as a protocol needs them, from files or from samples in memory."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files.tree import open_tree
from annotators.core.formats import ReadOptions
from annotators.core.metrics import Loaded, OptionError, Parameters, Side
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.core.spool import Spool, shelve
from review.benchmark.protocols import Protocol
from review.datasets.files import AmbiguousFormat, ReadRequest, formats_of, reading
from review.datasets.files_reading import wrong_domain

Role: TypeAlias = Literal["truth", "result"]


def is_file(path: Path) -> bool:
    return path.is_file() and not zipfile.is_zipfile(path)


def check_format(protocol: Protocol, key: str | None) -> None:
    keys = [known.key for known in formats_of(protocol.domain)]
    if key and key not in keys:
        raise OptionError(f"{protocol.metric.key} reads no format “{key}”. Choose from: {', '.join(keys)}.")


def from_files(
    role: Role,
    path: Path,
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    truth: Sequence[Loaded] = (),
    format_key: str | None = None,
    options: ReadOptions | None = None,
    single: bool = False,
) -> list[Loaded]:
    check_format(protocol, format_key)
    options = replace(options or ReadOptions(), wants_images=False)
    with _reported(role, report) as own:
        samples = partial(_read, path, protocol.domain, role, options, own)
        try:
            side = Side(role, path, format_key, parameters, own, samples, truth, single=single)
            return protocol.metric.load(side)
        except AmbiguousFormat as error:
            message = f"This holds several formats: {', '.join(error.candidates)}."
            raise InputError(f"{message} Choose one with --{role}-format.", str(path)) from error
        except InputError as error:
            # A protocol that opens the files itself knows only its own domain's formats.
            if error.where == str(path) and (better := wrong_domain(path, protocol.domain)):
                raise better from error
            raise


def from_samples(
    role: Role,
    samples: Iterable[Sample],
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    title: str = "",
    truth: Sequence[Loaded] = (),
    classes: Sequence[str] = (),
) -> list[Loaded]:
    with _reported(role, report) as own:
        loaded = _usable(samples, role, own)
        side = Side(role, Path(title or role), "xml", parameters, own, lambda _: loaded, truth, True, classes)
        return protocol.metric.load(side)


@contextmanager
def _reported(role: Role, report: Report) -> Iterator[Report]:
    """The two sides' files have the same names, so each finding has to say whose it is."""
    own = Report(report.progress)
    try:
        yield own
    finally:
        for finding in own.findings:
            say = report.error if finding.severity == "error" else report.warn
            say(f"{role} {finding.where}".strip(), finding.message)


def _read(
    path: Path, domain: str, role: Role, options: ReadOptions, report: Report, format_key: str | None
) -> list[Loaded]:
    if role == "result" and not is_file(path):
        with open_tree(path, listed := Report(report.progress)) as tree:
            if not tree.names:
                for finding in listed.findings:
                    report.error(finding.where, finding.message)
                return []
    with reading(ReadRequest(path, format_key, domain, options), report) as (_, collection):
        report.progress.begin(f"Reading the {role}", collection.size)
        return _usable(collection.samples, role, report)


def _usable(samples: Iterable[Sample], role: Role, report: Report) -> list[Loaded]:
    loaded, spool = [], Spool()
    for sample in samples:
        report.progress.step()
        where, document = sample.where or sample.name, sample.document
        held = shelve(spool, replace(sample, source=None))
        if role == "result":
            loaded += [Loaded(sample.name, where, held)] if document else []
            continue
        usable = False
        if sample.partial:
            report.error(where, f"{sample.name} was not scored, as only part of its truth could be read.")
        elif document is None or document.answer == "unusable":
            report.tally(where, "Not scored: the item has no ground truth.")
        else:
            usable = True
        loaded.append(Loaded(sample.name, where, held if usable else None))
    return loaded
