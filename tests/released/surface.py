"""All that other people's programs can rely on, as lines of text: Python, commands, JSON keys and routes."""

import dis
import inspect
import re
from pathlib import Path

import truthmark
from app.cli import program
from review.benchmark.protocols import all_protocols
from review.datasets.files_formats import all_formats

SNAPSHOT = Path(__file__).with_name("surface.txt")
_KINDS = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def of_python():
    for name in truthmark.__all__:
        thing = getattr(truthmark, name)
        if inspect.isclass(thing):
            yield from _of_class(name, thing)
        else:
            yield from _of_call(name, thing) if callable(thing) else [f"python {name}"]


def _of_class(name, kind):
    yield f"python {name}: class"
    yield from (
        f"python {name}: derives from {base.__name__}"
        for base in kind.__mro__[1:]
        if issubclass(base, Exception)
    )
    own = [base for base in kind.__mro__ if base.__module__.startswith("truthmark")]
    names = {member for base in own for member in (*vars(base), *inspect.get_annotations(base))}
    for setting_up in (vars(base).get("__init__") for base in own):
        if inspect.isfunction(setting_up):
            steps = dis.get_instructions(setting_up)
            names.update(step.argval for step in steps if step.opname == "STORE_ATTR")
    for member in (one for one in names if not one.startswith("_")):
        value = inspect.getattr_static(kind, member, None)
        if inspect.isfunction(value) or isinstance(value, staticmethod | classmethod):
            yield from _of_call(f"{name}.{member}", getattr(kind, member))
        else:
            yield f"python {name}.{member}"
    yield from (f"python {name}.{one}" for one in names & {"__bool__", "__enter__", "__iter__", "__len__"})
    # The others are only ever handed out.
    if name in ("Portal", "Prediction"):
        yield from _of_call(name, kind)


def _of_call(name, function):
    """A line for each parameter, so that an optional new one is an addition and any other is a change."""
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    needed = [one.name for one in parameters if one.default is one.empty and "VAR" not in one.kind.name]
    yield f"python {name}(): needs {', '.join(needed) or 'nothing'}"
    for at, one in enumerate(parameters, 1):
        place = f" {at}" if "POSITIONAL" in one.kind.name else ""
        default = "" if one.default is one.empty else f" = {one.default!r}"
        yield f"python {name}({one.name}{default}): {one.kind.description}{place}"


def commands(group=None, words=()):
    """Their words, and the parser of each."""
    group = group or program.build()
    for name in program._commands(group):
        if program._commands(group[name]):
            yield from commands(group[name], (*words, name))
        else:
            yield " ".join((*words, name)), group[name]


def _arguments(parser):
    usual = program.build().default_parameter
    found = parser.assemble_argument_collection(default_parameter=usual, parse_docstring=False)
    return [one for one in found if one.names and not one.children]


def flags_of(parser):
    return {name for one in _arguments(parser) for name in one.names if name.startswith("-")}


def of_commands():
    for words, parser in commands():
        arguments = _arguments(parser)
        needed = [one.names[0] for one in arguments if one.required and one.names[0].startswith("-")]
        count = sum(one.required and not one.names[0].startswith("-") for one in arguments)
        yield f"command {words}: needs {' '.join([f'{count} arguments', *needed])}"
        for one in arguments:
            values = one.token_count()[0]
            for name in one.names:
                if name.startswith("-"):
                    yield f"command {words} {name}" + " VALUE" * values
                else:
                    yield f"command {words}: argument {one.index + 1} is {name}"
            yield from (
                f"command {words} {one.names[0]}: takes {choice}" for choice in one.get_choices() or ()
            )
            yield from (f"variable {name}" for name in one.parameter.env_var or ())
    for known in all_formats():
        yield from (f"format {known.key}: {job}" for job in ("read", "write") if getattr(known, job))
    for key, (_, metric) in all_protocols().items():
        yield f"protocol {key}"
        yield from (f"protocol {key}: {option.name} = {option.default!r}" for option in metric.options)


def keys_in(value, path):
    """Names of items, which are keys in places, become a star."""
    if value is not None:
        yield f"{path}: {_KINDS[type(value)]}"
    elif path[-1] != "]":
        yield f"{path}: null"
    if isinstance(value, dict):
        for key, inner in value.items():
            is_item = path.endswith(".items") and isinstance(inner, dict)
            is_name = is_item or re.search(r"[/ ]|\.(png|inkml)$|[^ -~]", key)
            yield from keys_in(inner, f"{path}.{'*' if is_name else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys_in(inner, f"{path}[]")
