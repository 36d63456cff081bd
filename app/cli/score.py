"""score, whose flags come from what the protocols declare. It is imported only when it is needed."""

import inspect
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.files.output import check_free
from annotators.core.metrics import Option, OptionError
from app.cli.common import NO_OPTIONS, Common, UsageError, followed
from review.benchmark import reports, scoring
from review.benchmark.protocols import all_protocols, parameters_of, protocol_named

_FORMAT = Parameter(help="Only if it cannot be told from the content.")


def score(
    truth: Path,
    result: Path,
    /,
    *,
    protocol: Annotated[str, Parameter(help=f"One of: {', '.join(all_protocols())}.")],
    out: Annotated[Path | None, Parameter(help="A new or empty folder, or a .zip, for the reports.")] = None,
    truth_format: Annotated[str | None, _FORMAT] = None,
    result_format: Annotated[str | None, _FORMAT] = None,
    icdar_variant: Annotated[
        Literal["2013", "2015", "mlt"] | None,
        Parameter(help="The kind of ICDAR truth, if it is told wrongly."),
    ] = None,
    confidences: Annotated[
        bool | None, Parameter(negative="--no-confidences", help="Whether ICDAR results hold confidences.")
    ] = None,
    common: Common = NO_OPTIONS,
    **options: Any,
) -> int:
    """Score results against ground truth: two files, or folders or zips paired by item name."""
    value: dict[str, Any] = {"protocol": protocol, "parameters": {}, "summary": {}, "items": {}}
    try:
        with followed() as report:
            chosen = protocol_named(protocol)
            given = {name: setting for name, setting in options.items() if setting is not None}
            value["parameters"] = parameters = parameters_of(chosen.metric, given, _flag)
            if out:
                check_free(out)
            of_truth, of_result = (key and key.lower() for key in (truth_format, result_format))
            request = scoring.ScoreRequest(
                truth, result, chosen, parameters, of_truth, of_result, icdar_variant, confidences
            )
            scores = scoring.score(request, report)
            value, text = reports.scores_json(scores, report.findings), reports.scores_text(scores)
            if out:
                text += f"\n\nWrote {', '.join(reports.write_scores(scores, report.findings, out))} to {out}."
    except OptionError as error:
        raise UsageError(error.message) from error
    except InputError as error:
        # Scripts get the usual keys, and what was found before the work had to stop.
        report.error(error.where, error.message)
        value.pop("findings", None)
        return common.finish("", {**value, "error": str(error)}, report)
    return common.finish(text, value, report)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _help(option: Option) -> str:
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    default = "" if option.type is bool or option.default == "" else f" Default: {option.default}."
    return option.help + choices + default


def _declare_options() -> None:
    """Puts a flag for each option in the place of `**options`, where the parser and --help look."""
    users: dict[str, dict[Option, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, protocol in all_protocols().items():
        for option in protocol.metric.options:
            users[option.name][option].append(key)
    flags = []
    for name, meanings in users.items():
        text = " ".join(f"{', '.join(keys)}: {_help(option)}" for option, keys in meanings.items())
        # Values stay text here, since two protocols may read one flag differently.
        kind = bool | None if all(option.type is bool for option in meanings) else str | None
        hint: Any = Annotated[kind, Parameter(help=text, group="Options of the protocols")]
        flags.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint))
    signature = inspect.signature(score)
    *own, common, _ = signature.parameters.values()
    vars(score)["__signature__"] = signature.replace(parameters=[*own, *flags, common])
    score.__annotations__.update({flag.name: flag.annotation for flag in flags})


_declare_options()
