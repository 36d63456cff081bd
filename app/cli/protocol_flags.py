"""The flags that the protocols declare, for every command that scores."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from cyclopts import Parameter

from annotators.core.metrics import Metric, Option, Parameters
from review.benchmark.protocols import all_protocols, parameters_of


def parameters_from(metric: Metric, options: Mapping[str, Any]) -> Parameters:
    given = {name: setting for name, setting in options.items() if setting is not None}
    return parameters_of(metric, given, lambda name: f"--{name.replace('_', '-')}")


def _help(option: Option) -> str:
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    default = "" if option.type is bool or option.default == "" else f" Default: {option.default}."
    return option.help + choices + default


def declare_options(command: Callable[..., int]) -> None:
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
        metavar = "NUMBER" if all(option.type in (int, float) for option in meanings) else None
        hint: Any = Annotated[kind, Parameter(help=text, group="Options of the protocols", metavar=metavar)]
        flags.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint))
    signature = inspect.signature(command)
    *own, common, _ = signature.parameters.values()
    vars(command)["__signature__"] = signature.replace(parameters=[*own, *flags, common])
    command.__annotations__.update({flag.name: flag.annotation for flag in flags})
