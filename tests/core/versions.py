"""Other designers' versions of each domain's example."""

import random
from functools import cache

from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.core.inkml import read_ink
from annotators.domains import all_domains
from annotators.domains.ink.elements import Symbol, with_strokes


@cache
def example(key):
    domain = all_domains()[key]
    made = domain.examples(1)
    sample = next(iter(made.samples))
    ink = read_ink(sample.source.load(), sample.name) if domain.source == "ink" else None
    extent = ink.bounds if ink else (0, 0, sample.width, sample.height)
    return domain, sample.document, Setting(extent, made.labels, ink)


def disguised(document, seed):
    """The same ids, dealt out anew, in another order."""
    chance, ids = random.Random(seed), [element.id for element in document.elements]
    new = dict(zip(ids, chance.sample(ids, len(ids)), strict=True))
    elements = [replace(e.relinked(new), id=new[e.id], parent=new.get(e.parent)) for e in document.elements]
    chance.shuffle(elements)
    return Document(tuple(elements), document.answer, document.properties)


def flawed(document, setting, seed):
    chance = random.Random(seed)
    for _ in range(chance.randrange(6)):
        if len(document.elements) < 2:
            break
        one = chance.choice(document.elements)
        other = chance.choice(document.of_kind(type(one)))
        match chance.randrange(5):
            case 0:
                document = document.remove({one.id})
            case 1:
                document = document.put(replace(one, label=other.label, text=other.text))
            case 2 if one.ends:
                document = document.put(replace(one, start=one.end, end=one.start))
            case 3 if isinstance(one, Symbol) and one is not other:
                joined = with_strokes(one, one.strokes + other.strokes, setting.ink)
                document = document.put(joined).remove({other.id})
            case 3 if not isinstance(one, Symbol) and not one.ends:
                document = document.put(replace(one, id=f"twin{chance.random()}"))
            case _:
                document = document.put(one.transformed(Matrix(dx=chance.choice([1, 3, 30]))))
    return disguised(document, seed)
