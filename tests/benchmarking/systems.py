"""Generated truth for every protocol, and what a careless system would make of it."""

from dataclasses import replace
from functools import cache

from msgspec import structs

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.domains import all_domains
from review.benchmark import truths
from review.benchmark.protocols import parameters_of, protocol_named


@cache
def examples(key):
    domain = all_domains()[protocol_named(key).domain]
    make = domain.more_examples[0] if key in ("robust-reading", "end-to-end", "text") else domain.examples
    collection = make(6 if domain.key == "symmetry" else 3)
    return replace(collection, samples=list(collection.samples))


def asked(key, **options):
    protocol = protocol_named(key)
    return protocol, parameters_of(protocol.metric, options), Report()


def truth_of(key):
    return truths.of_samples(examples(key).samples, *asked(key), labels=examples(key).labels)


def careless(samples):
    """Right on the first item. On the others it misses the last shape that is no link."""
    for at, sample in enumerate(samples):
        document = sample.document
        if at:
            document = document.remove({[one for one in document.elements if not one.ends][-1].id})
        rated = (structs.replace(one, confidence=1 / (2 + at + n)) for n, one in enumerate(document.elements))
        yield replace(sample, document=Document(tuple(rated), "" if document.elements else "nothing"))
