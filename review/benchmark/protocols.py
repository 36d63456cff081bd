"""The protocols that the domains bring, and the values of their options."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from annotators.core.errors import InputError
from annotators.core.metrics import Metric, OptionError, Parameters
from annotators.domains import all_domains


class Protocol(NamedTuple):
    domain: str
    metric: Metric


def all_protocols() -> Mapping[str, Protocol]:
    return {
        metric.key: Protocol(domain.key, metric)
        for domain in all_domains().values()
        for metric in domain.metrics()
    }


def protocol_named(key: str) -> Protocol:
    protocols = all_protocols()
    if key.lower() not in protocols:
        raise OptionError(f"There is no protocol “{key}”. The protocols are: {', '.join(protocols)}.")
    return protocols[key.lower()]


def parameters_of(
    metric: Metric, given: Mapping[str, object], spell: Callable[[str], str] = str
) -> Parameters:
    """With defaults for the rest. `spell` gives an option's name as the user knows it."""
    options = {option.name: option for option in metric.options}
    parameters = {name: option.default for name, option in options.items()}
    for name, value in given.items():
        if name not in options:
            own = f"Its options are: {', '.join(map(spell, options))}." if options else "It has no options."
            raise OptionError(f"{spell(name)} does not apply to the protocol {metric.key}. {own}")
        try:
            parameters[name] = options[name].parse(value)
        except ValueError as error:
            raise OptionError(f"{spell(name)} takes {error}, not “{value}”.") from error
    try:
        metric.check(parameters)
    except InputError as error:
        raise OptionError(error.message) from error
    return parameters
