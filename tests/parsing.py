"""Working out a command's arguments takes longer than most commands do, so each process does it once."""

import copy

from cyclopts import App, ArgumentCollection

_assemble = App.assemble_argument_collection
_assembled = {}


def assemble_argument_collection(app, **options):
    """Parsing fills the arguments in, so each caller gets its own."""
    if options.keys() - {"parse_docstring"}:
        return _assemble(app, **options)
    key = (id(app), *options.values())
    if key not in _assembled:
        # With the command, so that its id stays its own.
        _assembled[key] = (app, _assemble(app, **options))
    return _fresh(_assembled[key][1], {})


def _fresh(arguments, made):
    for argument in arguments:
        if id(argument) not in made:
            own = made[id(argument)] = copy.copy(argument)
            own.tokens, own.children = [], _fresh(argument.children, made)
    return ArgumentCollection(made[id(argument)] for argument in arguments)
