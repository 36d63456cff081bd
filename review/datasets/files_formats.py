"""The formats that this version knows."""

from functools import cache
from typing import Final

from annotators.core.errors import InputError
from annotators.core.formats import Format
from annotators.core.labels import LabelSet
from annotators.core.native import native_format
from annotators.core.samples import Collection
from annotators.domains import all_domains, domain_named

# Stands where a format's key would: images without annotations, or with them ignored.
BARE_IMAGES: Final = "images"


@cache
def own_format() -> Format:
    return native_format(all_domains())


def formats_of(domain_key: str) -> tuple[Format, ...]:
    return (own_format(), *domain_named(domain_key).formats())


def all_formats() -> tuple[Format, ...]:
    """Truthmark's own comes first. Of domains that share a key, the first stands for all."""
    formats: dict[str, Format] = {}
    for domain_key in all_domains():
        for known in formats_of(domain_key):
            formats.setdefault(known.key, known)
    return tuple(formats.values())


def ink_format_keys() -> frozenset[str]:
    """Without Truthmark's own, which serves images too."""
    domains = (domain for domain in all_domains().values() if domain.source == "ink")
    return frozenset(known.key for domain in domains for known in domain.formats())


def starting_labels(collection: Collection) -> LabelSet:
    """Those that the files declare, or else those that a new dataset would have."""
    declared = collection.labels
    return declared or declared.holding(domain_named(collection.domain).labels)


def format_named(key: str, domain_key: str | None) -> Format:
    formats = formats_of(domain_key) if domain_key else all_formats()
    for known in formats:
        if known.key == key:
            return known
    scope = f" for {domain_key}" if domain_key else ""
    if others := [other for other in all_domains() if any(one.key == key for one in formats_of(other))]:
        scope += f", only for {' and '.join(others)}"
    raise InputError(f"There is no format “{key}”{scope}. Choose from: {', '.join(f.key for f in formats)}.")
