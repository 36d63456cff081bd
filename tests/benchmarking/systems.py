"""Generated truth for every protocol, what careless systems would make of it, and small recognisers."""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from msgspec import structs

from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Matrix
from annotators.core.report import Report
from annotators.domains import all_domains
from review.benchmark import truths
from review.benchmark.protocols import parameters_of, protocol_named
from review.datasets.files import write_collection

MATCHER = Path(__file__).parents[2] / "examples" / "template_matcher.py"
# Without the site packages it starts in a fraction of the time.
PYTHON = (sys.executable, "-S", "-E", "-c")


@cache
def _examples(domain_key, of_text):
    domain = all_domains()[domain_key]
    collection = (domain.more_examples[0] if of_text else domain.examples)(
        6 if domain_key == "symmetry" else 3
    )
    return replace(collection, samples=list(collection.samples))


def examples(key):
    return _examples(protocol_named(key).domain, key in ("robust-reading", "end-to-end", "text"))


def asked(key, **options):
    protocol = protocol_named(key)
    return protocol, parameters_of(protocol.metric, options), Report()


def truth_of(key):
    return truths.of_samples(examples(key).samples, *asked(key), labels=examples(key).labels)


def careless(samples, turn=0):
    """Right on the first item. On the others it misses a shape, and misreads or misplaces another."""
    for at, sample in enumerate(samples):
        document = sample.document
        if at:
            inner = {one.parent for one in document.elements}
            shapes = [one for one in document.elements if not one.ends and one.id not in inner]
            shapes = [
                one for one in shapes if not getattr(one, "dont_care", getattr(one, "ambiguous", False))
            ]
            odd = shapes[turn % len(shapes)]
            if odd.text:
                odd = structs.replace(odd, text=f"{odd.text[1:]}x")
            elif odd.own_labels is None:
                odd = structs.replace(odd, label=next(s.label for s in shapes if s.label != odd.label))
            else:
                odd = odd.transformed(Matrix.shift(90, 70))
            # A line's own text would stand for that of its words.
            outer = (structs.replace(one, text="") for one in document.pick(filter(None, inner)))
            document = document.put(odd, *outer).remove({shapes[0 if at == 3 else -1].id})
        rated = (structs.replace(one, confidence=1 / (2 + at + n)) for n, one in enumerate(document.elements))
        yield replace(sample, document=Document(tuple(rated)))


def written(collection, samples, out):
    bare = [replace(sample, source=None) for sample in samples]
    write_collection(replace(collection, samples=bare), out, "xml", WriteOptions(images=False), Report())
    return out


def grec_result(test, answers):
    images = (
        f"<imageresult><imagename>{image}</imagename><symbol><symbolname>{label}</symbolname></symbol></imageresult>"
        for image, label in answers.items()
    )
    return (
        f"<testresult><testname>{test}</testname><participant>p</participant>{''.join(images)}</testresult>"
    )
