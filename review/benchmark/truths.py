"""Ground truth that is ready to score against: from files, a dataset, a release or samples in memory."""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from annotators.core.errors import InputError
from annotators.core.formats import ReadOptions
from annotators.core.kept_samples import KeptSamples
from annotators.core.labels import LabelSet
from annotators.core.metrics import Loaded, OptionError, Parameters
from annotators.core.report import Report, counts_text
from annotators.core.samples import Sample, Source
from review.benchmark import sides
from review.benchmark.pairing import item_name
from review.benchmark.protocols import Protocol, all_protocols
from review.datasets.files import ReadRequest, reading

if TYPE_CHECKING:
    from review.datasets.releases import Release
    from review.workflow.workspace import Workspace


@dataclass(frozen=True)
class Truth:
    """Scoring does not change it, so any number of results can be scored against one."""

    title: str
    protocol: Protocol
    # Complete and checked, as `parameters_of` gives them.
    parameters: Parameters
    items: Sequence[Loaded]
    # The items that count, as scores name them; None for all. The others' results are passed over.
    only: frozenset[str] | None = None
    # With their sources, as scores name them. For truth in files, only `with_sources` fills it.
    samples: Mapping[str, Sample] = field(default_factory=dict)
    labels: LabelSet = field(default_factory=LabelSet)
    path: Path | None = None
    # Of a dataset, or of a release of it.
    dataset_id: int | None = None
    # The items that the member is drawing blind. They count, but their truth is not to be shown.
    hidden: frozenset[str] = frozenset()

    def counts(self, name: str) -> bool:
        return self.only is None or name in self.only

    @cached_property
    def named(self) -> Mapping[str, Loaded]:
        """The items that count and can be scored, as scores name them."""
        found: dict[str, Loaded | None] = {}
        for item in self.items:
            name = item_name(item.name)
            found[name] = None if name in found else item
        return {n: one for n, one in found.items() if one and one.usable and self.counts(n)}

    def narrowed(self, names: Iterable[str]) -> "Truth":
        """To these items, named as in the dataset or as in scores."""
        known = {item_name(item.name) for item in self.items}
        wanted = (name if name in known else item_name(name) for name in names)
        return replace(self, only=frozenset(filter(self.counts, wanted)))


class _Named(Mapping[str, Sample]):
    """As scores name them."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.every, self._places = KeptSamples(), dict[str, int]()
        for at, sample in enumerate(samples):
            self.every.append(sample)
            self._places[item_name(sample.name)] = at

    def __getitem__(self, name: str) -> Sample:
        sample: Sample = self.every[self._places[name]]
        return sample

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def in_files(
    path: Path,
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    format_key: str | None = None,
    options: ReadOptions | None = None,
) -> Truth:
    items = sides.from_files(
        "truth", path, protocol, parameters, report, format_key=format_key, options=options
    )
    return _checked(Truth(str(path), protocol, parameters, items, path=path))


def with_sources(truth: Truth, report: Report, format_key: str | None = None) -> Truth:
    """For truth in files: with the images or the ink that lie beside it, if any."""
    if truth.samples or truth.path is None:
        return truth
    stack = ExitStack()
    request = ReadRequest(truth.path, format_key, truth.protocol.domain, ReadOptions(wants_images=False))
    try:
        # All that this could find was reported when the truth was read.
        collection = stack.enter_context(reading(request, Report()))[1]
        report.progress.begin("Finding the sources", collection.size)
        samples = _Named(
            replace(one, source=one.source and Source(partial(_load, one.source, stack), one.source.page))
            for one in _followed(collection.samples, report)
        )
    except InputError:
        return truth
    return replace(truth, samples=samples, labels=collection.labels)


def _load(source: Source, _open_files: ExitStack) -> bytes:
    """The files stay open for as long as a source that needs them lives."""
    return source.load()


def of_samples(
    samples: Iterable[Sample],
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    title: str = "truth",
    labels: LabelSet | None = None,
) -> Truth:
    """COCO results find images and labels by their places here, from 1, as a COCO export numbers them."""
    named, labels = _Named(samples), labels or LabelSet()
    classes = [label.name for label in labels]
    items = sides.from_samples(
        "truth", named.every, protocol, parameters, report, title=title, classes=classes
    )
    return _checked(Truth(title, protocol, parameters, items, samples=named, labels=labels))


def of_release(
    workspace: "Workspace",
    release: "Release",
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    split: str | None = None,
    names: Collection[str] | None = None,
    member_id: int | None = None,
) -> Truth:
    """Without the items whose images were purged, as in its export."""
    from review.datasets import releases

    title = f"{release.dataset}, release {release.name}"
    check_domain(protocol, release.domain, release.dataset)
    report.progress.begin("Reading the truth", release.size)
    splits: dict[str, str] = {}

    def samples() -> Generator[Sample]:
        with releases.opened(workspace, release) as entries:
            for entry in entries:
                report.progress.step()
                if entry.purged:
                    report.tally(entry.sample.name, "Not scored: its image was purged.")
                else:
                    splits[entry.sample.name] = entry.split
                    yield replace(entry.sample, split=entry.split)

    with closing(samples()) as read:
        truth = of_samples(read, protocol, parameters, report, title=title, labels=release.labels)
    truth = _seen_by(member_id, truth, workspace, release.dataset_id)
    return _part(truth, splits, split, names)


def of_dataset(
    workspace: "Workspace",
    dataset_id: int,
    protocol: Protocol,
    parameters: Parameters,
    report: Report,
    *,
    split: str | None = None,
    names: Collection[str] | None = None,
    include_unvalidated: bool = False,
    member_id: int | None = None,
) -> Truth:
    """What an export of the dataset would hold now."""
    from review.datasets import exporting, splits

    selection = exporting.Selection(dataset_id, include_unvalidated)
    with exporting.snapshot(workspace, selection, report) as (collection, contents):
        check_domain(protocol, collection.domain, collection.name)
        why = counts_text(contents.reasons)
        if not contents.size:
            advice = "" if include_unvalidated else " Validate some, or include unvalidated work."
            message = f"There is nothing to score against ({why or 'no items'}).{advice}"
            raise InputError(message, collection.name)
        if why:
            report.warn(collection.name, f"Not scored: {why}.")
        if contents.unvalidated:
            report.warn(
                collection.name, f"The truth of {contents.unvalidated:,} of the items is not validated."
            )
        report.progress.begin("Reading the truth", contents.size)
        truth = of_samples(
            _followed(collection.samples, report),
            *(protocol, parameters, report),
            title=collection.name,
            labels=collection.labels,
        )
    truth = _seen_by(member_id, truth, workspace, dataset_id)
    return _part(truth, splits.overview(workspace, dataset_id).splits if split else {}, split, names)


def _seen_by(member_id: int | None, truth: Truth, workspace: "Workspace", dataset_id: int) -> Truth:
    hidden = frozenset[str]() if member_id is None else drawn_blind(workspace, dataset_id, member_id)
    return replace(truth, dataset_id=dataset_id, hidden=hidden)


def drawn_blind(workspace: "Workspace", dataset_id: int, member_id: int) -> frozenset[str]:
    """The items whose truth the member is not to see, as scores name them."""
    from storage import attempts

    with workspace.store.reading() as tx:
        return frozenset(item_name(one.name) for one in attempts.pending(tx, dataset_id, member_id))


def usual_protocol(domain: str, labels: LabelSet) -> str:
    """A first guess, for the window."""
    fitting = [one.metric for one in all_protocols().values() if one.domain == domain]
    return max(fitting, key=lambda metric: metric.suits(labels)).key if fitting else ""


def _followed(samples: Iterable[Sample], report: Report) -> Iterable[Sample]:
    for sample in samples:
        report.progress.step()
        yield sample


def check_domain(protocol: Protocol, domain: str, dataset: str) -> None:
    if protocol.domain != domain:
        fitting = ", ".join(key for key, one in all_protocols().items() if one.domain == domain)
        message = f"The protocol {protocol.metric.key} does not score “{dataset}”. Choose from: {fitting}."
        raise OptionError(message)


def _part(truth: Truth, splits: Mapping[str, str], split: str | None, names: Collection[str] | None) -> Truth:
    if split:
        truth = truth.narrowed(name for name, its in splits.items() if its == split)
        truth = replace(truth, title=f"{truth.title}, {split} split")
    return _checked(truth if names is None else truth.narrowed(names))


def _checked(truth: Truth) -> Truth:
    if not any(item.usable and truth.counts(item_name(item.name)) for item in truth.items):
        raise InputError("There is no ground truth here that can be scored.", truth.title)
    return truth
