"""Small ink documents, written briefly."""

from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.ink import Ink, Stroke
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol

# Ambiguous and left-recursive, and "S" is both a category and a token.
SUMS = """<grammar>
<rule category="S"><category name="S"/><category name="+" terminal="true"/><category name="S"/></rule>
<rule category="S"><category name="x" terminal="true"/></rule>
<rule category="S"><category name="S" terminal="true"/></rule>
</grammar>"""


def sketch(labels, links=""):
    """`sketch("x 2", "0 Sup 1")`. Symbols stand left to right, and each has the stroke of its number."""
    names = labels.split() if isinstance(labels, str) else labels
    symbols = [
        Symbol((str(at),), (at * 10.0, 0.0, at * 10.0 + 8, 8.0), id=str(at), label=name)
        for at, name in enumerate(names)
    ]
    triples = [link.split() for link in links.split(",") if link.strip()]
    relations = [Relation(a, b, id=f"r{at}", label=label) for at, (a, label, b) in enumerate(triples)]
    return Document((*symbols, *relations))


def chain(labels, relation="Right"):
    names = labels.split() if isinstance(labels, str) else labels
    return sketch(names, ",".join(f"{at} {relation} {at + 1}" for at in range(len(names) - 1)))


def ink_for(count, latex="", dashes=()):
    strokes = (
        Stroke(str(at), ((at * 10.0, 0.0), (at * 10.0 + 8, 0.0 if at in dashes else 8.0)))
        for at in range(count)
    )
    return Ink(tuple(strokes), latex)


_NAMES = st.lists(
    st.sampled_from(["x", "2", "-", "(", "]", r"\sqrt", r"\sum", r"\prime", "'", "<", "", "a b", "&"]),
    min_size=1,
    max_size=7,
)


@st.composite
def graphs(draw):
    """With cycles, forks and all else that can happen while editing."""
    names = draw(_NAMES)
    ends = st.integers(0, len(names) - 1)
    links = draw(st.lists(st.tuples(ends, st.sampled_from([*RELATIONS, "Right", "Near"]), ends), max_size=9))
    return sketch(names, ",".join(f"{a} {label} {b}" for a, label, b in links))


@st.composite
def trees(draw):
    names = draw(
        st.lists(st.sampled_from(["x", "-", "]", r"\sqrt", r"\sum", r"\prime"]), min_size=1, max_size=8)
    )
    free, links = [], []
    for at, name in enumerate(names):
        if at:
            links.append(f"{free.pop(draw(st.integers(0, len(free) - 1)))} {at}")
        free += [f"{at} {label}" for label in RELATIONS if label != "Inside" or name == r"\sqrt"]
    return sketch(names, ",".join(links))
