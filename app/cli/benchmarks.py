"""compare, series, run and suspect. They are imported only when they are needed."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.files.names import folded
from annotators.core.files.output import check_free
from annotators.core.metrics import OptionError
from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, REFUSED, Common, UsageError, followed
from app.cli.protocol_flags import declare_options, parameters_from
from app.wording import counted
from review.benchmark import comparing, comparison_reports, running, series_reports, suspects, truths
from review.benchmark import series as tests
from review.benchmark.intervals import RESAMPLES, Bootstrap
from review.benchmark.pictures import examine
from review.benchmark.protocols import Protocol, all_protocols, protocol_named
from review.benchmark.series_scoring import score_series
from review.datasets import releases, splits
from review.workflow import datasets, items
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace

_Key = Annotated[
    str | None, Parameter(help=f"One of: {', '.join(all_protocols())}. Needed where several would fit.")
]
_Out = Annotated[
    Path | None, Parameter(help="A new or empty folder, or a .zip, for the HTML report and the tables.")
]
_Format = Annotated[str | None, Parameter(help="Only if it cannot be told from the content.")]
_Confidences = Annotated[
    bool | None, Parameter(negative="--no-confidences", help="Whether ICDAR results hold confidences.")
]
_Resamples = Annotated[int, Parameter(help=f"For the intervals; 0 for none. Default: {RESAMPLES}.")]
_Seed = Annotated[int, Parameter(help="Of the resamples. Default: 0.")]


@Parameter(name="*")
@dataclass(frozen=True)
class Part:
    release: Annotated[str | None, Parameter(help="A release of the dataset, in place of its present.")] = (
        None
    )
    split: Annotated[str | None, Parameter(help="Only train, validation or test.")] = None
    include_unvalidated: Annotated[bool, Parameter(help="Also truth that is not validated yet.")] = False
    truth_format: _Format = None


_WHOLE = Part()


def compare(
    truth: str,
    /,
    *results: str,
    protocol: _Key = None,
    part: Part = _WHOLE,
    out: _Out = None,
    worst: int = 10,
    item: tuple[str, ...] = (),
    pictures: int = comparison_reports.PICTURES,
    result_format: _Format = None,
    confidences: _Confidences = None,
    resamples: _Resamples = RESAMPLES,
    seed: _Seed = 0,
    common: Common = NO_OPTIONS,
    **options: Any,
) -> int:
    """Compare systems' results against a dataset, a release or files, with intervals and the worst items.

    Parameters
    ----------
    truth
        A dataset of the workspace, or else a file, folder or zip.
    results
        Each system's file, folder or zip, as PATH or NAME=PATH.
    worst
        How many of the worst items to print. Default: 10.
    item
        List each error in this item. It may be given several times.
    pictures
        How many of the worst items the report draws. Default: 12.
    """
    with _session(common, truth) as session:
        given, report = _results(results, result_format, confidences), session.report
        bootstrap = Bootstrap(resamples, seed)
        if worst < 0 or not 0 <= pictures <= comparison_reports.MAX_PICTURES:
            raise OptionError(
                f"--worst takes 0 or more, and --pictures 0 to {comparison_reports.MAX_PICTURES}."
            )
        if out:
            check_free(out)
        true = session.truth(protocol, options, part, sources=bool(item or (out and pictures)))
        comparison = comparing.compare(true, given, report)
        examined = [examine(comparison, comparison.named(name)) for name in item]
        analysis = comparing.analyse(comparison, bootstrap, report.progress)
        value = comparison_reports.comparison_json(analysis, report.findings)
        value["errors"] = {one.name: comparison_reports.errors_json(comparison, one) for one in examined}
        parts = [comparison_reports.comparison_text(analysis, worst)]
        parts += [comparison_reports.errors_text(comparison, one) for one in examined]
        if out:
            files = comparison_reports.write_comparison(
                analysis, report.findings, out, report.progress, pictures
            )
            parts.append(_wrote(files, out))
    return common.finish("\n\n".join(parts), value, report)


def series(
    series: str,
    /,
    *results: str,
    protocol: _Key = None,
    out: _Out = None,
    result_format: _Format = None,
    confidences: _Confidences = None,
    resamples: _Resamples = RESAMPLES,
    seed: _Seed = 0,
    common: Common = NO_OPTIONS,
    **options: Any,
) -> int:
    """Score methods over a series of tests: the degradation index and scalability, by method and by data.

    Parameters
    ----------
    series
        A dataset that has degraded copies, or else a folder that `generate` wrote.
    results
        Each method's folder or zip with a result for each test, as PATH or NAME=PATH.
    """
    with _session(common, series) as session:
        given, report = _results(results, result_format, confidences), session.report
        bootstrap = Bootstrap(resamples, seed)
        if out:
            check_free(out)
        scores = score_series(session.series(protocol, options), given, bootstrap, report)
        text = series_reports.series_text(scores)
        if out:
            text += f"\n\n{_wrote(series_reports.write_series(scores, report.findings, out), out)}"
    return common.finish(text, series_reports.series_json(scores, report.findings), report)


def run(
    truth: str,
    out: Path,
    /,
    *command: str,
    protocol: _Key = None,
    part: Part = _WHOLE,
    with_copies: bool = False,
    time_limit: float = running.TIME_LIMIT,
    suffix: str = "",
    jobs: int = 1,
    models: Path | None = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Run a recogniser on each item: truthmark run TRUTH OUT -- COMMAND... It never gets the truth.

    Parameters
    ----------
    truth
        A dataset of the workspace, or else a series' folder, or ground truth in files with its images.
    out
        A new or empty folder for the results, or that of a run that was stopped.
    command
        After "--". The input and the output file are added, unless it has {input} and {output}.
    with_copies
        Run on the series of the dataset and its degraded copies.
    time_limit
        Seconds for each item. Default: 60.
    suffix
        The output file's extension, if not the usual one of the protocol.
    jobs
        How many calls run at once, which makes each slower. Default: 1.
    models
        A folder of models for {models}, in place of the labels' pictures.
    """
    with _session(common, truth) as session:
        recogniser, report = running.Recogniser(command, time_limit, suffix, jobs), session.report
        if with_copies or (not session.dataset and tests.is_series(Path(truth))):
            if part != _WHOLE or models:
                raise OptionError("A series is run whole, with its own models. Leave the other options out.")
            runs = tests.run_series(session.series(protocol, {}), recogniser, out, report)
        else:
            if models and not models.is_dir():
                raise InputError("There is no such folder of models.", str(models))
            true = session.truth(protocol, {}, part, sources=True)
            runs = {true.title: running.run(true, recogniser, out, report, models=models)}
    calls = [call for one in runs.values() for call in one.calls]
    failed = sum(len(one.failures) for one in runs.values())
    value = {
        "out": str(out),
        "items": len(calls),
        "failed": failed,
        "seconds": sum(call.seconds for call in calls),
        "runs": {name: msgspec.to_builtins(one.calls) for name, one in runs.items()},
    }
    return common.finish(f"{running.summary(list(runs.values()))} The results are in {out}.", value, report)


def suspect(dataset: str, /, *item: str, reason: str, common: Common = NO_OPTIONS) -> int:
    """Send validated truth back to review for a second look. For a degraded copy, that is its original.

    Parameters
    ----------
    reason
        What the validators should look at.
    """
    if not item:
        raise UsageError("Name the items.")
    report, sent, refused = Report(), [], False
    with common.actor() as actor:
        chosen = datasets.named(actor.workspace, dataset)
        for name in item:
            try:
                sent.append(suspects.send_back(actor, items.named(actor.workspace, chosen, name), reason))
            except (InputError, Refused) as error:
                report.error(error.where or name, error.message)
                refused |= isinstance(error, Refused)
    text = "\n".join(f"Sent {one.item.name} of {one.dataset} back to review." for one in sent)
    listed = [{"dataset": one.dataset, "item": one.item.name, "state": one.item.state} for one in sent]
    status = common.finish(text, {"sent_back": listed}, report)
    return REFUSED if refused else status


@dataclass(frozen=True)
class _Session:
    """What a command's first argument names: a dataset if the workspace has that, or else a path."""

    name: str
    report: Report
    workspace: Workspace | None = None
    dataset: Dataset | None = None
    member_id: int | None = None

    def truth(
        self, key: str | None, options: Mapping[str, Any], part: Part, *, sources: bool
    ) -> truths.Truth:
        protocol, report = self._protocol(key), self.report
        about = (protocol, parameters_from(protocol.metric, options), report)
        if not (self.workspace and self.dataset):
            if part.release or part.split or part.include_unvalidated:
                raise OptionError(
                    "--release, --split and --include-unvalidated need a dataset of a workspace."
                )
            format_key = part.truth_format and part.truth_format.lower()
            found = truths.in_files(Path(self.name), *about, format_key=format_key)
            return truths.with_sources(found, report, format_key) if sources else found
        split = splits.spelled(part.split) if part.split else None
        if split == "" or (part.release and part.include_unvalidated):
            raise OptionError("Give --split train, validation or test. A release has no unvalidated truth.")
        if part.release:
            release = releases.named(self.workspace, self.dataset, part.release)
            return truths.of_release(self.workspace, release, *about, split=split, member_id=self.member_id)
        return truths.of_dataset(
            *(self.workspace, self.dataset.id, *about),
            split=split,
            include_unvalidated=part.include_unvalidated,
            member_id=self.member_id,
        )

    def series(self, key: str | None, options: Mapping[str, Any]) -> tests.Series:
        if self.workspace and self.dataset:
            protocol = self._protocol(key)
            parameters = parameters_from(protocol.metric, options)
            return tests.of_dataset(self.workspace, self.dataset.id, protocol, parameters, self.member_id)
        protocol = protocol_named(key or tests.read_index(Path(self.name)).protocol)
        return tests.in_folder(Path(self.name), protocol, parameters_from(protocol.metric, options))

    def _protocol(self, key: str | None) -> Protocol:
        if key:
            return protocol_named(key)
        fitting = [
            k for k, one in all_protocols().items() if not self.dataset or one.domain == self.dataset.domain
        ]
        if len(fitting) > 1:
            raise OptionError(f"Choose a --protocol: {', '.join(fitting)}.")
        return protocol_named(fitting[0])


@contextmanager
def _session(common: Common, name: str) -> Iterator[_Session]:
    with ExitStack() as stack:
        workspace = stack.enter_context(common.workspace()) if common.db else None
        session = _Session(name, report := stack.enter_context(followed()))
        known = {folded(one.name) for one in datasets.all_datasets(workspace)} if workspace else ()
        if workspace and (folded(name) in known or not Path(name).exists()):
            session = _Session(
                name, report, workspace, datasets.named(workspace, name), common.known_member(workspace)
            )
        elif not Path(name).exists():
            raise InputError(
                "There is no such file or folder. For a dataset, name its workspace with --db.", name
            )
        try:
            yield session
        except OptionError as error:
            raise UsageError(error.message) from error
        except InputError as error:
            # What was found before the work had to stop usually says why.
            causes = [str(one) for one in report.findings if one.severity == "error"][:3]
            raise InputError(" ".join([error.message, *causes]), error.where) from error


def _results(
    given: tuple[str, ...], format_key: str | None, confidences: bool | None
) -> list[comparing.Results]:
    found = [
        one._replace(format_key=format_key and format_key.lower(), confidences=confidences)
        for one in comparing.results_named(given)
    ]
    comparing.check_results(found)
    return found


def _wrote(files: list[str], out: Path) -> str:
    return f"Wrote {files[0]} and {counted(len(files) - 1, 'more file')} to {out}."


declare_options(compare)
declare_options(series)
