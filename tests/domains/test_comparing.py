"""Two documents of any domain can be compared and merged, and every change between them is listed."""

import random
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from msgspec.structs import replace

from annotators.core.agreement import agreement_of
from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.merging import compared, merged
from annotators.domains import all_domains
from annotators.domains.ink.elements import Symbol
from review.quality.differences import compare, differences
from tests.core.versions import disguised, example, flawed


def counts(found):
    return found.matched, found.wrong_label, found.only_first, found.only_second


@settings(max_examples=20, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10_000))
def test_ids_order_and_sides_do_not_matter(key, seed):
    domain, truth, setting = example(key)
    first, second = flawed(truth, setting, seed), flawed(truth, setting, seed + 1)
    itself = agreement_of(domain, first, disguised(first, seed), setting)
    assert itself.whole
    assert len(itself.pairs) == len(first.elements)
    there, back = agreement_of(domain, first, second, setting), agreement_of(domain, second, first, setting)
    assert counts(there) == (back.matched, back.wrong_label, back.only_second, back.only_first)
    assert there.label_pairs == {(b, a): count for (a, b), count in back.label_pairs.items()}
    assert len(dict(there.pairs)) == len({b for _, b in there.pairs}) == len(there.pairs)
    assert counts(agreement_of(domain, disguised(first, 1), second, setting)) == counts(there)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10_000))
def test_any_choices_give_a_storable_document_and_one_side_gives_that_side(key, seed):
    domain, truth, setting = example(key)
    first, second = flawed(truth, setting, seed), flawed(truth, setting, seed + 1)
    versions, chance = compared(domain, first, second, setting), random.Random(seed)
    assert bool(versions.disputes) != versions.agreement.whole
    result = merged(versions, {at: chance.choice(one.picks) for at, one in enumerate(versions.disputes)})
    domain.codec.encode_checked(result)
    assert all(key in result.positions for e in result.elements for key in (*e.ends, e.parent or e.id))
    strokes = [stroke for symbol in result.of_kind(Symbol) for stroke in symbol.strokes]
    assert len(strokes) == len(set(strokes))
    every = range(len(versions.disputes))
    assert merged(versions, dict.fromkeys(every, "first")) == first
    others = merged(versions, dict.fromkeys(every, "second"))
    assert len(others.elements) == len(second.elements)
    assert key != "ink" or agreement_of(domain, others, second, setting).whole


@cache
def third_example(key):
    return list(all_domains()[key].examples(3).samples)[-1].document


def other_than(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, dict):
        return {**value, "more": 0}
    if isinstance(value, tuple):
        return value[:-1] or ((1.0, 2.0),)
    return 1 if value is None else value + ("x" if isinstance(value, str) else 1)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_exactly_the_elements_that_differ_are_listed(key, data):
    before = after = third_example(key)
    for _ in range(data.draw(st.integers(0, 3))):
        one = data.draw(st.sampled_from(before.elements))
        name = data.draw(st.sampled_from(one.__struct_fields__))
        changed = after.put(replace(one, **{name: other_than(getattr(one, name))}))
        after = data.draw(st.sampled_from([changed, after.remove({one.id})]))
    old, new = ({e.id: e for e in document.elements} for document in (before, after))
    found = differences(before, after)
    listed = {one.element.id for one in found if {d.field for d in one.details} != {"reading_order"}}
    assert listed == {key for key in {*old, *new} if old.get(key) != new.get(key)}
    assert bool(found) == (before != after) or old == new


def test_no_field_goes_unlisted(key):
    document = third_example(key)
    for one in {e.kind: e for e in document.elements}.values():
        for name, value in structs.asdict(one).items():
            assert differences(document, document.put(replace(one, **{name: other_than(value)}))), name


def test_a_new_import_is_paired_by_place(key):
    before, setting = third_example(key), Setting(None, LabelSet(), None)
    ids = {e.id: f"new-{e.id}" for e in before.elements}
    after = Document(
        tuple(replace(e.relinked(ids), id=ids[e.id], parent=ids.get(e.parent)) for e in before.elements),
        properties=before.properties,
    )
    after = after.put(replace(after.elements[0], text="other"))
    found = compare(all_domains()[key], before, after, setting)
    assert found.by_place
    assert [(one.after, one.kinds) for one in found.differences] == [(after.elements[0], ("retyped",))]
