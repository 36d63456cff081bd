"""What a member with `psql` cannot do to comments."""

from tests.server.plain_sql import DENIED, FIRST, IN_REVIEW, SECOND, location, refusal

__all__ = ["location"]


def comment(who, token, kind="pin"):
    return f"""INSERT INTO item_comment (item_id, revision, member_id, kind, token, text)
        VALUES ({IN_REVIEW}, 1, {who}, '{kind}', '{token}', 'Look.')"""


def test_comments_are_in_ones_own_name_and_never_change(sql):
    first = sql("first")
    first.execute(comment(FIRST, "a"))
    for code, attempt in (
        ("not-you", comment(SECOND, "b")),
        ("repeated", comment(FIRST, "a")),
        ("no-thread", comment(FIRST, "c", "reply")),
        (DENIED, "UPDATE item_comment SET text = 'Other.'"),
        (DENIED, "DELETE FROM item_comment"),
    ):
        with refusal(code, attempt):
            first.execute(attempt)
    assert sql("second").execute("SELECT text FROM item_comment WHERE token = 'a'").fetchall() == [("Look.",)]
