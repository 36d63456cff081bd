"""Results that were given for one item each, by a local recogniser or an online client."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_start
from annotators.core.files.tree import Tree, open_tree
from annotators.core.formats import ReadOptions
from annotators.core.limits import MAX_FILE_BYTES
from annotators.core.metrics import Loaded, OptionError
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.core.spool import Spool, shelve
from review.benchmark import sides
from review.benchmark.pairing import item_name
from review.benchmark.runs import RUN_FILE, Run, parse_run
from review.benchmark.truths import Truth


class Held(NamedTuple):
    """A file of a folder or a zip."""

    suffix: str
    load: Callable[[], bytes]


# One item's result: a file, whatever it calls the item, or a sample. None if there is none.
Answer: TypeAlias = Path | Held | Sample | None


def load(
    truth: Truth,
    answers: Mapping[str, Answer],
    report: Report,
    format_key: str | None,
    confidences: bool | None = None,
) -> list[Loaded]:
    sides.check_format(truth.protocol, format_key)
    loaded, any_item = [], next((one for one in truth.items if one.usable), None)
    spool = Spool()
    with TemporaryDirectory(prefix="truthmark-") as scratch:
        for done, (name, answer) in enumerate(answers.items()):
            report.progress.begin("Reading the results", len(answers))
            report.progress.done = done
            true = truth.named.get(name) or truth.named.get(item_name(name))
            if answer is None or any_item is None:
                continue
            own, value = Report(), None
            try:
                value = _value(truth, true or any_item, answer, Path(scratch), (format_key, confidences), own)
            except OptionError:
                raise
            except InputError as error:
                own.error("", error.message)
            for finding in own.findings:
                say = report.error if finding.severity == "error" else report.tally
                say(f"result {name}", finding.message)
            loaded.append(
                Loaded(true.name if true else name, name, None if value is None else shelve(spool, value))
            )
    return loaded


@contextmanager
def of_run(path: Path, report: Report) -> Iterator[tuple[Run, dict[str, Answer]]]:
    """The answers can be read until it ends."""
    with open_tree(path, report) as tree:
        records = [name for name in tree.names if names.base_of(name) == RUN_FILE]
        if len(records) != 1:
            message = f"This holds the results of {len(records):,} runs. Name the folder of one."
            raise InputError(message, str(path))
        run = parse_run(tree.read(records[0]), f"{path}/{records[0]}")
        if not run.complete:
            report.warn(f"result {path}", "The run was stopped before its end. Run it again to finish it.")
        for call in run.failures:
            report.tally(f"result {call.item}", f"The recogniser gave no result ({call.outcome}).")
        held = partial(_held, tree, names.folder_of(records[0]))
        yield run, {call.item: held(call.file) for call in run.calls if call.outcome == "done"}


def _held(tree: Tree, folder: str, file: str) -> Held | None:
    found = tree.find(names.inside(folder, file))
    return Held(names.suffix_of(found), partial(tree.read, found)) if found else None


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"The file has more than {MAX_FILE_BYTES:,} bytes, which is the limit.")
    return file.read_bytes()


def _value(
    truth: Truth,
    true: Loaded,
    answer: Path | Held | Sample,
    scratch: Path,
    form: tuple[str | None, bool | None],
    report: Report,
) -> object:
    about = (truth.protocol, truth.parameters)
    if isinstance(answer, Sample):
        found = sides.from_samples("result", [answer], *about, report, truth=[true])
        return found[0].value if found else None
    # Readers look at a file's neighbours, of which there may be thousands. ICDAR lines are told by "res_".
    alone = scratch / f"res_answer{answer.suffix}"
    try:
        data = _read(answer) if isinstance(answer, Path) else answer.load()
        if not decode_start(data[:1000]).strip() and len(data) < 1000:
            nothing = Sample(true.name, 0, 0, Document(answer="nothing"), None)
            return _value(truth, true, nothing, scratch, form, Report())
        alone.write_bytes(data)
        try:
            found = sides.from_files(
                "result",
                alone,
                *about,
                report,
                truth=[true],
                format_key=form[0],
                options=ReadOptions(confidences=form[1]),
                single=True,
            )
        finally:
            alone.unlink()
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror or error}).") from error
    if len(found) > 1:
        raise InputError(f"It answers {len(found):,} items, not one.")
    return found[0].value if found else None
