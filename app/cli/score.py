"""score, whose flags come from what the protocols declare. It is imported only when it is needed."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.files.output import check_free
from annotators.core.metrics import OptionError
from app.cli.common import NO_OPTIONS, Common, UsageError, followed
from app.cli.protocol_flags import declare_options, parameters_from
from review.benchmark import reports, scoring
from review.benchmark.protocols import all_protocols, protocol_named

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
            value["parameters"] = parameters = parameters_from(chosen.metric, options)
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


declare_options(score)
