"""A series of tests of rising difficulty: a folder with an index, or a dataset and its degraded copies."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Final, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import JsonFile, decode_start
from annotators.core.files.output import check_free
from annotators.core.files.placing import flat_name
from annotators.core.files.single import within
from annotators.core.files.tree import open_tree
from annotators.core.metrics import Parameters
from annotators.core.report import Progress, Report
from review.benchmark import running, truths
from review.benchmark.comparing import pass_on
from review.benchmark.pairing import item_name
from review.benchmark.protocols import Protocol
from review.benchmark.runs import RUN_FILE, Run
from review.benchmark.truths import Truth

if TYPE_CHECKING:
    from review.workflow.workspace import Workspace

INDEX_FILE: Final = "truthmark-series.json"
MAX_TESTS: Final = 2_000

_MAX_INDEX_BYTES: Final = 10_000_000
_TEST_NAME: Final = re.compile(r"<(?:\w+:)?testname>\s*([^<]*?)\s*</", re.IGNORECASE)
_Name = Annotated[str, Meta(min_length=1, max_length=200)]


class _Listed(Struct):
    name: _Name
    truth: str
    degradation: Annotated[dict[_Name, Annotated[float, Meta(ge=0, le=1e9)]], Meta(max_length=20)]
    models: str | None = None
    size: Annotated[int, Meta(ge=0, le=10**9)] = 0


class Index(Struct):
    version: Literal[1]
    protocol: str
    tests: Annotated[list[_Listed], Meta(min_length=1, max_length=MAX_TESTS)]
    name: str = ""


class Test(NamedTuple):
    name: str
    # How many models there are to choose from. 0 if that does not apply.
    size: int
    # The level of each kind. Empty for ideal data.
    degradation: Mapping[str, float]
    truth: Callable[[Report], Truth]
    models: Path | None = None


@dataclass(frozen=True)
class Series:
    name: str
    protocol: Protocol
    parameters: Parameters
    tests: Sequence[Test]


def is_series(path: Path) -> bool:
    return _index_in(path) is not None


def _index_in(path: Path) -> Path | None:
    file = path if path.name == INDEX_FILE else within(path, INDEX_FILE)
    return file if file and file.is_file() else None


def read_index(path: Path) -> Index:
    """`path` is the folder or the index itself."""
    if (file := _index_in(path)) is None:
        advice = "Unpack the zip first." if path.suffix.lower() == ".zip" else f"It has no {INDEX_FILE}."
        raise InputError(f"This is not the folder of a series of tests. {advice}", str(path))
    if file.stat().st_size > _MAX_INDEX_BYTES:
        raise InputError(
            f"The index has more than {_MAX_INDEX_BYTES:,} bytes, which is the limit.", str(file)
        )
    try:
        return msgspec.convert(JsonFile(file.read_bytes(), str(file), Report()).value, Index, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"This index cannot be read ({error}).", str(file)) from error


def protocol_of(path: Path) -> str:
    """The one that its index names. Empty if that cannot be read."""
    with suppress(InputError, OSError):
        return read_index(path).protocol.lower()
    return ""


def in_folder(path: Path, protocol: Protocol, parameters: Parameters) -> Series:
    index, folder = read_index(path), path.parent if path.name == INDEX_FILE else path

    def inside(test: _Listed, stated: str) -> Path:
        if (found := within(folder, stated)) is None:
            message = f"The test “{test.name}” names “{stated[:80]}”, which is not within its folder."
            raise InputError(message, str(folder / INDEX_FILE))
        return found

    tests = []
    for one in index.tests:
        levels = {kind.strip().lower(): level for kind, level in sorted(one.degradation.items()) if level}
        truth = partial(truths.in_files, inside(one, one.truth), protocol, parameters)
        tests.append(Test(one.name, one.size, levels, truth, inside(one, one.models) if one.models else None))
    return _checked(Series(index.name or folder.resolve().name, protocol, parameters, tests))


def of_dataset(
    workspace: "Workspace",
    dataset_id: int,
    protocol: Protocol,
    parameters: Parameters,
    member_id: int | None = None,
) -> Series:
    """The dataset's original and all copies of that. For one made from models, all that were made so."""
    from review.datasets.generated import origin_of
    from review.workflow import datasets

    every = {one.id: one for one in datasets.all_datasets(workspace)}
    alike = (key for key, one in every.items() if one.domain == every[dataset_id].domain)
    origins = {key: origin for key in alike if any(origin := origin_of(workspace, key))}
    original = origins[dataset_id].dataset_id if dataset_id in origins else dataset_id
    made = [
        key for key, origin in origins.items() if origin.dataset_id == original and not every[key].archived
    ]
    if not made:
        raise InputError(
            "It has no degraded copies, so there is no series. Make some.", every[dataset_id].name
        )
    truths.check_domain(protocol, every[dataset_id].domain, every[dataset_id].name)

    def truth(key: int, report: Report) -> Truth:
        return truths.of_dataset(workspace, key, protocol, parameters, report, member_id=member_id)

    def copied(key: int, report: Report) -> Truth:
        """Items that were validated after the copies were made would make the reference another test."""
        whole, names_of_copies = truth(key, report), set[str]()
        for one in made:
            with suppress(InputError):
                names_of_copies.update(truth(one, Report(report.progress)).named)
        # The copy of a page is a file of its own.
        spelt = {name: {name, item_name(flat_name(sample))} for name, sample in whole.samples.items()}
        return whole.narrowed(name for name, forms in spelt.items() if forms & names_of_copies)

    tests = [
        Test(
            every[key].name,
            0 if original else origins[key].models,
            dict(sorted(origins[key].degradation.items())),
            partial(truth, key),
        )
        for key in made
    ]
    if original is None:
        return _checked(Series("Generated datasets", protocol, parameters, tests))
    name = every[original].name
    return _checked(
        Series(name, protocol, parameters, [Test(name, 0, {}, partial(copied, original)), *tests])
    )


def _checked(series: Series) -> Series:
    seen: dict[str, Test] = {}
    for test in series.tests:
        if (other := seen.setdefault(names.folded(folder_name(test)), test)) is not test:
            message = f"The tests “{other.name}” and “{test.name}” would have one folder of results."
            raise InputError(f"{message} Rename one.", series.name)
    return series


def folder_name(test: Test) -> str:
    return names.portable(test.name.replace("/", "_"))


@contextmanager
def results_in(path: Path, series: Series, report: Report) -> Iterator[dict[str, Path]]:
    """One method's results by test: a folder or a file of the test's name, or a GREC file that names it."""
    with TemporaryDirectory(prefix="truthmark-") as scratch:
        if not path.exists():
            raise InputError("There is no such file or folder.", str(path))
        if path.suffix.lower() == ".zip" and path.is_file():
            path = _unpacked(path, Path(scratch), report)
        tests = {names.folded(folder_name(test)): test.name for test in series.tests}
        entries = _entries(path) if path.is_dir() and not (path / RUN_FILE).is_file() else [path]
        if len(entries) == 1 and entries[0].is_dir() and not _test_of(entries[0], tests):
            entries = _entries(entries[0])
        found: dict[str, list[Path]] = {}
        for entry in entries:
            report.progress.check()
            if test := _test_of(entry, tests):
                found.setdefault(test, []).append(entry)
            else:
                report.tally(entry.name, "Not read: it is not the result of a test of this series.")
        for test, several in found.items():
            if len(several) > 1:
                listed = " and ".join(one.name for one in several[:2])
                report.error(test, f"{listed} are both its result, so neither was used. Remove one.")
        yield {test: paths[0] for test, paths in found.items() if len(paths) == 1}


def _entries(folder: Path) -> list[Path]:
    return sorted(one for one in folder.iterdir() if not names.is_clutter(one.name))


def _test_of(entry: Path, tests: Mapping[str, str]) -> str | None:
    if entry.suffix.lower() == ".xml" and entry.is_file():
        with entry.open("rb") as file:
            start = decode_start(file.read(4_096))
        # The truth has the test's name too, and would score full marks.
        if entry.name.lower().endswith((".gt.xml", ".description.xml")):
            return None
        if (stated := _TEST_NAME.search(start)) and (test := tests.get(names.folded(stated[1]))):
            return test
    return tests.get(names.folded(entry.name if entry.is_dir() else entry.stem))


def _unpacked(path: Path, folder: Path, report: Report) -> Path:
    with open_tree(path, report) as tree:
        for name in tree.names:
            report.progress.check()
            # On Windows, a name such as C:a would lead elsewhere.
            (target := folder / names.portable(name)).parent.mkdir(parents=True, exist_ok=True)
            with tree.open(name) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)
    return folder


@dataclass
class _Within(Progress):
    """The progress of one test, shown as part of the whole."""

    whole: Progress | None = None
    prefix: str = ""

    def check(self) -> None:
        if self.whole:
            self.whole.check()
            self.whole.stage, self.whole.done, self.whole.total = (
                self.prefix + self.stage,
                self.done,
                self.total,
            )


def run_series(series: Series, recogniser: running.Recogniser, out: Path, report: Report) -> dict[str, Run]:
    """Into a folder for each test. Run again, it passes over the tests that are finished."""
    folders, key = {test.name: out / folder_name(test) for test in series.tests}, series.protocol.metric.key
    earlier = {name: running.earlier_run(folder, recogniser, key) for name, folder in folders.items()}
    runs = {name: run for name, run in earlier.items() if run and run.complete}
    if len(runs) == len(folders):
        raise InputError("This folder holds a finished run. Choose a new one.", str(out))
    if not any(earlier.values()):
        check_free(out)
    running.check_program(recogniser)
    for at, test in enumerate(series.tests, start=1):
        if test.name not in runs:
            own = Report(_Within(whole=report.progress, prefix=f"Test {at} of {len(folders)}: "))
            try:
                truth = truths.with_sources(test.truth(own), own)
                runs[test.name] = running.run(truth, recogniser, folders[test.name], own, models=test.models)
            except InputError as error:
                own.error(error.where, f"Not run. {error.message}")
            pass_on(own, test.name, report)
    if not runs:
        raise InputError("No test could be run.", series.name)
    return runs
