"""Lists of members, and connection files."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import connections, roster
from storage import addresses
from storage.records import ROLES

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "people.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return [(one.name, one.problem or " ".join(sorted(one.roles))) for one in roster.read(path, Report())]

    return read


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.text("éதو;,\"' ", max_size=4).map("a{}z".format), st.sets(st.sampled_from(ROLES))),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["Our team"], []]]),
)
def test_a_list_reads_the_same_however_it_was_saved(read, people, delimiter, encoding, title):
    out = io.StringIO()
    rows = [["x@example.org", name, ", ".join(roles).title()] for name, roles in people]
    csv.writer(out, delimiter=delimiter).writerows([*title, ["Mail", "NAME ", "Roles"], *rows, ["", "", ""]])
    assert read(out.getvalue(), encoding) == [(" ".join(n.split()), " ".join(sorted(r))) for n, r in people]


def test_a_bad_row_spoils_only_itself_and_a_bad_list_says_why(read):
    assert read("a,designer,validators\nb,admin") == [("a", "designer validator"), ("b", "admin")]
    assert read("Login;Name;Designer;Validator\nab;A B;x;no\n") == [("ab", "designer")]
    found = read('name,roles\n"open,admin\n#N/A,admin\nLast, First,admin\n???,admin\n,admin\nfine,admin')
    assert found[-1] == ("fine", "admin")
    for (_, problem), words in zip(
        found, ("quote", "spreadsheet", "no role", "lost", "needs a name"), strict=False
    ):
        assert words in problem
    for text, words in (
        ("", "empty"),
        ("name,roles\n", "nobody"),
        ("first name,last name\na,b", "must name the columns"),
        ("name,role,roles\na,admin,designer", "twice"),
        (b"PK\3\4", "Save it as CSV"),
        ("name\n" + "a\n" * 2001, "up to 2,000"),
    ):
        with pytest.raises(InputError, match=words):
            read(text)


@settings(max_examples=40)
@given(st.text('name,rolsdig";\t\n\r\0 ', max_size=30))
def test_any_list_is_read_or_refused(read, text):
    with suppress(InputError):
        assert all(name or problem for name, problem in read(f"name,roles\n{text}"))


def test_a_connection_file_carries_the_address_and_certificate_but_no_secret(tmp_path):
    authority = tmp_path / "ca.pem"
    authority.write_text(f"-----BEGIN PRIVATE KEY-----\nhush\n-----END PRIVATE KEY-----\n{CERTIFICATE}\n")
    options = {
        "sslmode": "verify-full",
        "sslrootcert": str(authority),
        "sslkey": "hush",
        "sslpassword": "hush",
    }
    mine = addresses.with_options("postgresql://lead@localhost:5433/plans", options).replace("@", ":hush@")
    site = connections.site_of(mine, "db.example.org", Report())
    path, other = (connections.write(site, name, tmp_path) for name in ("../a b", "..?a b"))
    assert path.parent == tmp_path
    assert path != other
    assert "hush" not in path.read_text()
    assert connections.write(site, "../a b", tmp_path) == path

    renamed = tmp_path / "attachment.txt"
    renamed.write_text(path.read_text(), encoding="utf-16", newline="\r\n")
    location, member = connections.resolved(str(renamed))
    assert (member, location.partition("?")[0]) == (
        "../a b",
        "postgresql://..%2Fa%20b@db.example.org:5433/plans",
    )
    found = addresses.options_of(location)
    assert (found["sslmode"], Path(found["sslrootcert"]).read_text().strip()) == ("verify-full", CERTIFICATE)
    assert connections.resolved(str(authority)) == (str(authority), "")

    sound = json.loads(path.read_text())
    for change, words in (
        ({"workspace": "postgresql://a:hush@db.example.org/plans"}, "no password"),
        ({"workspace": "postgresql://a@db.example.org/plans?passfile=x"}, "option “passfile”"),
        ({"workspace": "https://example.org"}, "neither"),
        ({"member": 3}, "names no member"),
        ({"certificate": "torn"}, "damaged"),
        ({"truthmark-connection": 2}, "newer"),
    ):
        path.write_text(json.dumps(sound | change))
        with pytest.raises(InputError, match=words):
            connections.read(path)
    whole = json.dumps(sound)
    for text in ("[" * 100_000, *(whole[:cut] for cut in range(0, len(whole), 17))):
        path.write_text(text)
        with pytest.raises(InputError, match="damaged"):
            connections.read(path)
