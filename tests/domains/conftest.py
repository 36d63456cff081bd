"""The conformance suite. Each test here runs over every domain that is found, and over the examples."""

import importlib.util
import sys
from pathlib import Path

import pytest

from annotators.domains import all_domains
from review.datasets.files_formats import own_format

EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/domains/*/__init__.py"))


def _example(path):
    spec = importlib.util.spec_from_file_location(path.parent.name, path)
    # Scoring pickles documents, and so looks their classes up by name.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.DOMAIN


DOMAINS = {**{path.parent.name: _example(path) for path in EXAMPLES}, **all_domains()}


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
