"""One folder for each domain. A folder that exports DOMAIN is found without being listed anywhere."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from annotators.core.domain import Domain
from annotators.core.errors import InputError


@cache
def all_domains() -> Mapping[str, Domain]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {module.DOMAIN.key: module.DOMAIN for module in modules}


def domain_named(key: str) -> Domain:
    domains = all_domains()
    if key not in domains:
        raise InputError(f"There is no domain “{key}”. This version has: {', '.join(domains)}.")
    return domains[key]
