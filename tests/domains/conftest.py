"""The conformance suite. Each test here runs over every domain that is found, and over the example."""

import importlib.util
import sys
from pathlib import Path

import pytest

from annotators.domains import all_domains
from review.datasets.files_formats import own_format

EXAMPLE = Path(__file__).parents[2] / "examples/domains/rulers/__init__.py"


def _example():
    spec = importlib.util.spec_from_file_location("rulers", EXAMPLE)
    # Scoring pickles documents, and so looks their classes up by name.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.DOMAIN


DOMAINS = {"rulers": _example(), **all_domains()}


@pytest.fixture(scope="module", params=DOMAINS)
def key(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(all_domains(), request.param, DOMAINS[request.param])
        own_format.cache_clear()
        yield request.param
    own_format.cache_clear()


@pytest.fixture(scope="module")
def domain(key):
    return DOMAINS[key]
