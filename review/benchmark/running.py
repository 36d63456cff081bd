"""Runs a local recogniser over items, calling it with an input and an output file as CROHME does."""

import hashlib
import os
import re
import shlex
import shutil
import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, Literal

from annotators.core import images
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.output import check_free
from annotators.core.files.placing import file_and_page, flat_name, load_source, opens_anywhere
from annotators.core.labels import LabelSet
from annotators.core.limits import MAX_FILE_BYTES
from annotators.core.metrics import OptionError
from annotators.core.report import Progress, Report, counted, some
from annotators.core.samples import Sample
from annotators.domains import domain_named
from review.benchmark import processes
from review.benchmark.runs import RUN_FILE, Call, Run, parse_run, write_run
from review.benchmark.truths import Truth
from review.datasets.release_hiding import without_truth

TIME_LIMIT: Final = 60.0
MAX_TIME_LIMIT: Final = 86_400
MAX_JOBS: Final = 64

_PLACE: Final = re.compile(r"\{(input|output|models)\}")
# They lead to the workspace, and so to the truth.
_WITHHELD: Final = frozenset({"TRUTHMARK_DB", "TRUTHMARK_USER", "PGPASSWORD"})
# A double quote within double quotes.
_QUOTE: Final = '"\'"\'"'
_SAVE_SECONDS: Final = 5
_MOST_SAID: Final = 300


@dataclass(frozen=True)
class Recogniser:
    # It may hold {input}, {output} and {models}. The first two are added at the end where it lacks them.
    command: tuple[str, ...]
    # Seconds for each item.
    time_limit: float = TIME_LIMIT
    # Of the output file. Empty for the protocol's usual one.
    suffix: str = ""
    # How many calls run at once. More than one makes each slower.
    jobs: int = 1

    def __post_init__(self) -> None:
        if not (self.command and self.command[0]):
            raise OptionError("Give the recogniser's command.")
        if not 0 < self.time_limit <= MAX_TIME_LIMIT:
            raise OptionError(f"The time limit must be above 0 and at most {MAX_TIME_LIMIT:,} seconds.")
        if not 1 <= self.jobs <= MAX_JOBS:
            raise OptionError(f"From 1 to {MAX_JOBS} calls can run at once.")
        if not re.fullmatch(r"(\.?[A-Za-z0-9]{1,10})?", self.suffix):
            raise OptionError(f"“{self.suffix[:40]}” is no extension of a file, such as .xml or .lg.")


def split_command(text: str) -> tuple[str, ...]:
    """Quotes hold words together. A backslash is itself, as in a path on Windows."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return tuple(lexer)
    except ValueError as error:
        raise OptionError("A quotation mark in the command is not closed.") from error


def join_command(words: Sequence[str]) -> str:
    def quoted(word: str) -> str:
        return '"' + word.replace('"', _QUOTE) + '"' if re.search(r"""[\s"']""", word) else word

    return " ".join(map(quoted, words))


def check_program(recogniser: Recogniser) -> None:
    if not shutil.which(recogniser.command[0]):
        raise InputError("There is no such program, or it may not be run.", recogniser.command[0])


def summary(runs: Sequence[Run]) -> str:
    calls = [call for one in runs for call in one.calls]
    failed, seconds = sum(len(one.failures) for one in runs), sum(call.seconds for call in calls)
    tests = f" of {len(runs):,} tests" if len(runs) > 1 else ""
    each = f"{seconds / max(len(calls), 1):.3f} s each"
    lost = f" {failed:,} gave no result." if failed else ""
    return f"Ran on {counted(len(calls), 'item')}{tests}, in {each}.{lost}"


def earlier_run(out: Path, recogniser: Recogniser, protocol: str) -> Run | None:
    """The same recogniser's run in `out`, or None if that is empty. Raises if it holds anything else."""
    if not (out / RUN_FILE).is_file():
        check_free(out)
        return None
    run = parse_run((out / RUN_FILE).read_bytes(), str(out / RUN_FILE))
    if (run.command, run.time_limit, run.protocol) != (recogniser.command, recogniser.time_limit, protocol):
        message = "This folder holds a run with another command, time limit or protocol. Choose a new one."
        raise InputError(message, str(out))
    return run


def run(
    truth: Truth, recogniser: Recogniser, out: Path, report: Report, *, models: Path | None = None
) -> Run:
    """A run that was stopped keeps its results, and goes on when it is given the same folder again."""
    before = earlier_run(out, recogniser, truth.protocol.metric.key)
    if before and before.complete:
        raise InputError("This folder holds a finished run. Choose a new one.", str(out))
    check_program(recogniser)
    samples = [truth.samples[name] for name in truth.named if name in truth.samples]
    if not any(sample.source for sample in samples):
        raise InputError("The items' images or ink are not here, so there is nothing to run on.", truth.title)
    suffix = f".{(recogniser.suffix or truth.protocol.metric.result_suffix).lstrip('.').lower()}"
    stems = [names.without_suffix(flat_name(sample)) for sample in samples]
    pool = names.NamePool((stem + suffix for stem in stems), taken=[RUN_FILE])
    files = [pool.take(stem, suffix) for stem in stems]
    calls = {call.item: call for call in before.calls} if before else {}

    def saved(*, complete: bool) -> Run:
        made = tuple(calls[sample.name] for sample in samples if sample.name in calls)
        record = Run(1, recogniser.command, recogniser.time_limit, truth.protocol.metric.key, complete, made)
        write_run(record, out)
        return record

    out.mkdir(parents=True, exist_ok=True)
    saved(complete=False)
    report.progress.begin("Running", len(samples))
    failed = 0
    is_ink, last = domain_named(truth.protocol.domain).source == "ink", time.monotonic()
    with _models(truth.labels, models) as folder, ThreadPoolExecutor(recogniser.jobs) as threads:
        caller = _Caller(recogniser, out, folder, is_ink, dict(calls), report.progress, Progress())
        try:
            for call in threads.map(caller.call, samples, files):
                calls[call.item] = call
                if call.outcome != "done":
                    report.progress.stage = f"Running ({(failed := failed + 1):,} failed)"
                report.progress.step()
                if time.monotonic() > last + _SAVE_SECONDS:
                    saved(complete=False)
                    last = time.monotonic()
        except BaseException:
            caller.halt.cancel()
            threads.shutdown(cancel_futures=True)
            saved(complete=False)
            raise
    record = saved(complete=True)
    alike: dict[str, list[str]] = {}
    for call in record.failures:
        alike.setdefault(call.message, []).append(call.item)
    for message, items in alike.items():
        report.error(some(items), message)
    return record


@dataclass(frozen=True)
class _Caller:
    recogniser: Recogniser
    out: Path
    models: Path
    is_ink: bool
    earlier: Mapping[str, Call]
    progress: Progress
    # Ends the other calls when the run fails or is interrupted.
    halt: Progress

    def call(self, sample: Sample, file: str) -> Call:
        self._check()
        try:
            data, suffix = _input(sample, is_ink=self.is_ink)
        except InputError as error:
            return Call(sample.name, "no-input", 0, message=f"The recogniser was not called. {error.message}")
        digest, known, target = (
            hashlib.sha256(data).hexdigest(),
            self.earlier.get(sample.name),
            self.out / file,
        )
        if known and known.sha256 == digest and (not known.file or (known.file == file and target.is_file())):
            return known
        # Not under the item's name, which may well tell its label.
        with TemporaryDirectory(prefix="truthmark-", ignore_cleanup_errors=True) as scratch:
            source, output = Path(scratch, f"input{suffix}"), Path(scratch, f"output{target.suffix}")
            source.write_bytes(data)
            places = {"input": str(source), "output": str(output), "models": str(self.models)}
            environment = {key: value for key, value in os.environ.items() if key not in _WITHHELD}
            environment["TRUTHMARK_MODELS"] = places["models"]
            command = _filled(self.recogniser.command, places)
            ending = processes.call(command, environment, self.recogniser.time_limit, self._check)
            seconds = round(ending.seconds, 4)
            if failure := _failure(ending, output):
                said = " ".join(ending.said.replace(scratch, "…").split())[-_MOST_SAID:]
                message = f"{failure[1]} Its last words: {said}" if said else failure[1]
                return Call(sample.name, failure[0], seconds, message=message, sha256=digest)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(output, target)
        return Call(sample.name, "done", seconds, file, sha256=digest)

    def _check(self) -> None:
        self.progress.check()
        self.halt.check()


def _filled(command: Sequence[str], places: Mapping[str, str]) -> list[str]:
    lacking = [f"{{{key}}}" for key in ("input", "output") if not any(f"{{{key}}}" in one for one in command)]
    return [_PLACE.sub(lambda match: places[match[1]], word) for word in (*command, *lacking)]


def _failure(
    ending: processes.Ending, output: Path
) -> tuple[Literal["crashed", "timed-out", "no-output"], str] | None:
    if ending.status is None:
        return "timed-out", f"The recogniser was ended at its time limit of {ending.seconds:g} s."
    if ending.status:
        how = f"exit status {ending.status}"
        with suppress(ValueError):
            how = signal.Signals(-ending.status).name
        return "crashed", f"The recogniser ended with {how}."
    if not output.is_file():
        return "no-output", "The recogniser wrote no output file."
    if output.stat().st_size > MAX_FILE_BYTES:
        return "no-output", f"The recogniser wrote more than {MAX_FILE_BYTES:,} bytes, which is the limit."
    return None


def _input(sample: Sample, *, is_ink: bool) -> tuple[bytes, str]:
    """InkML can hold its truth, and an SVG or a PDF its text, so these are never passed as they are."""
    data = sample.source and load_source(without_truth(sample, is_ink=is_ink))
    if not data:
        raise InputError("The item's source is missing.")
    if is_ink:
        return data, ".inkml"
    (file, page), kind = file_and_page(sample), images.vector_kind(data)
    suffix = names.suffix_of(file)
    if not page and (suffix == ".vec" if kind else opens_anywhere(images.probe(data)[0], suffix)):
        return data, suffix
    return images.upright_png(data, page, (sample.width, sample.height) if sample.width else None), ".png"


@contextmanager
def _models(labels: LabelSet, given: Path | None) -> Iterator[Path]:
    """A folder of its own, since a test's models may lie beside its truth."""
    with TemporaryDirectory(prefix="truthmark-", ignore_cleanup_errors=True) as scratch:
        for file in given.iterdir() if given else ():
            if file.is_file() and file.suffix.lower() in images.IMAGE_SUFFIXES | images.VECTOR_SUFFIXES:
                shutil.copyfile(file, Path(scratch, file.name))
        for label in () if given else labels:
            if label.picture:
                Path(scratch, names.portable(f"{label.name.replace('/', '_')}.png")).write_bytes(
                    label.picture
                )
        yield Path(scratch)
