"""Truthmark's own XML: lossless, and the same for every domain. docs/formats.md describes it."""

from collections.abc import Mapping
from functools import partial

from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.native import reader, writer


def native_format(domains: Mapping[str, Domain]) -> Format:
    return Format(
        key="xml",
        title="Truthmark XML",
        summary="Everything, without loss: shapes, text, attributes, labels, authors and verdicts.",
        detect=reader.detect,
        read=partial(reader.read, domains),
        write=partial(writer.write, domains),
        write_options=("anonymous",),
    )
