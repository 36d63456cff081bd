import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.errors import InputError
from annotators.domains.ink.grammar import read_grammar, tokens, verdict
from tests.ink.sketches import SUMS


@pytest.mark.parametrize(
    ("latex", "accepted", "reached"),
    [("x", True, 1), ("$x + S+x$", True, 5), ("x+", False, 2), ("x++x", False, 2), ("", False, 0)],
)
def test_the_verdict_says_how_far_it_got(latex, accepted, reached):
    found = verdict(read_grammar(SUMS), latex)
    assert (found.accepted, found.reached) == (accepted, reached)


@given(st.text("x+y", max_size=9))
def test_exactly_the_language_is_accepted(text):
    assert verdict(read_grammar(SUMS), text).accepted == (set(text.split("+")) == {"x"})


def test_tokens():
    assert tokens(r"$\mbox{ab}\,\sin\ 12&lt;\{$") == ["{", "a", "b", "}", r"\sin", "1", "2", "<", r"\{"]


def test_a_grammar_reads_however_it_was_saved():
    saved = '\ufeff<?xml version="1.0" encoding="UTF-16"?>\r\n' + SUMS.replace("\n", "\r\n")
    assert read_grammar(saved).rules == read_grammar(SUMS).rules


def test_rules_may_go_round_in_a_circle():
    grammar = read_grammar(
        SUMS.replace("</grammar>", '<rule category="S"><category name="S"/></rule></grammar>')
    )
    assert verdict(grammar, "x+x").accepted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("<grammar>\n<rule>", "2"),
        ("<ink/>", "line 1: A grammar starts with"),
        ("<grammar/>", "no rules"),
        ("<grammar>\n<rule/></grammar>", "line 2: The rule has no category"),
        ('<grammar>\n<rule category="S"/></grammar>', "line 2: A rule for “S” is empty"),
        (SUMS.replace('name="x" terminal="true"', 'name="x"'), "line 3: No rule defines “x”"),
        pytest.param("<grammar>" + "<rule/>" * 5001 + "</grammar>", "at most 5,000", id="many"),
        pytest.param(" " * 1_000_001, "at most 1,000,000", id="long"),
    ],
)
def test_a_bad_grammar_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_grammar(text)


@pytest.mark.parametrize("terms", [400, 2000])
def test_too_much_work_is_refused(terms):
    with pytest.raises(InputError, match=r"too (long|many) to test"):
        verdict(read_grammar(SUMS), "+".join("x" * terms))


@pytest.mark.corpus
def test_tokens_and_verdicts_equal_the_official_ones(corpus):
    folder = corpus / "ink/corpus"
    grammar = read_grammar((folder / "grammar/GramCROHMEpart4_revision2.xml").read_text())
    cases = json.loads((folder / "grammar-expected.json").read_text())["cases"]
    assert cases
    for case in cases:
        found = verdict(grammar, case["latex"])
        assert (list(found.tokens), found.accepted) == (case["tokens"], case["verdict"] == "accept")
