"""The rules that are written once, in SQL that both engines understand.

Each is the code of a refusal, and the condition on the NEW row under which it is refused.
"""

from typing import Final, TypeAlias

Rules: TypeAlias = list[tuple[str, str]]

# These tables are append-only. Each has its key.
KEYS: Final = {
    "item_comment": ("id",),
    "sampling": ("id",),
    "serving": ("item_id", "member_id"),
    "attempt": ("item_id", "member_id"),
    "dataset_release": ("id",),
    "release_item": ("release_id", "position"),
    "release_withdrawal": ("id",),
    "crew": ("id",),
    "question": ("id",),
    "voiding": ("id",),
    "saved_filter": ("id",),
    "briefing": ("id",),
    "guideline_picture": ("dataset_id", "name"),
    "prediction": ("item_id", "revision"),
    "recipe": ("item_id", "revision"),
}
VERSIONED: Final = ("label_set", "guideline")
MAY_TAG: Final = "admin OR contributor OR designer"
MAY_RELEASE: Final = "admin OR contributor"


def _lacks(roles: str) -> str:
    return f"NOT EXISTS (SELECT 1 FROM member WHERE id = NEW.member_id AND active AND ({roles}))"


def _any(rows: str) -> str:
    return f"EXISTS (SELECT 1 FROM {rows})"


def _standing(condition: str) -> str:
    return _any(f"item_standing WHERE id = NEW.item_id AND {condition}")


def in_force(of: str, dataset_id: str) -> str:
    """The version of one of VERSIONED."""
    return f"(SELECT max(version) FROM {of} WHERE dataset_id = {dataset_id})"


def works_blind(member_id: str, item_id: str = "NEW.item_id") -> str:
    done = _any("attempt t WHERE t.item_id = s.item_id AND t.member_id = s.member_id")
    return _any(f"serving s WHERE s.item_id = {item_id} AND s.member_id = {member_id} AND NOT {done}")


def _validated(item_id: str, number: str, round: str, also: str = "true") -> str:
    """A rejection at a second look overturns the earlier round."""
    verdicts = f"standing_verdict sv WHERE sv.item_id = {item_id} AND sv.revision = {number}"
    had_quorum = f"""revision r WHERE r.item_id = {item_id} AND r.number = {number} AND r.submitted AND {also}
        AND r.quorum <= (SELECT count(*) FROM {verdicts} AND sv.round = {round})"""
    rejected = f"{verdicts} AND sv.round >= {round} AND sv.decision = 'reject'"
    return f"{_any(had_quorum)} AND NOT {_any(rejected)}"


def _left_out(member_id: str, role: str) -> str:
    return _any(f"barred WHERE dataset_id = {_ITS_DATASET} AND role = '{role}' AND member_id = {member_id}")


def _serves(member_id: str, role: str) -> str:
    return f"({_any(f'member WHERE id = {member_id} AND {role}')} AND NOT {_left_out(member_id, role)})"


def _own_unsubmitted(origin: str) -> str:
    return _any(
        f"""revision r WHERE r.item_id = NEW.item_id AND r.number = NEW.revision AND NOT r.submitted
        AND r.origin = '{origin}' AND r.author_id = NEW.member_id
        AND r.number = (SELECT max(number) FROM revision WHERE item_id = NEW.item_id)"""
    )


_ITS_DATASET: Final = "(SELECT dataset_id FROM item WHERE id = NEW.item_id)"
# Of the recipe c: it is a degraded copy, and its original is still there but no longer counts as validated.
OVERTURNED: Final = f"""{_any("item WHERE id = c.from_item")}
    AND NOT ({_validated("c.from_item", "c.from_revision", "c.from_round")})"""
_ARCHIVED: Final = _any(
    "item i JOIN dataset d ON d.id = i.dataset_id WHERE i.id = NEW.item_id AND (i.archived OR d.archived)"
)
_KNOWS_ITEM: Final = f"""{_any("author WHERE item_id = NEW.item_id AND member_id = NEW.member_id")}
    OR {_any("verdict WHERE item_id = NEW.item_id AND validator_id = NEW.member_id")}"""
_WAS_GENERATED: Final = _any(
    f"recipe c WHERE c.item_id = NEW.item_id AND c.revision = NEW.revision AND NOT ({OVERTURNED})"
)
_WAS_VALIDATED: Final = _validated("NEW.item_id", "NEW.revision", "NEW.round", "r.source = NEW.source")
_ITS_IMAGE: Final = """(SELECT source = NEW.source AND page = NEW.page AND width = NEW.width
    AND height = NEW.height FROM item WHERE id = NEW.item_id)"""
_AS_IT_STANDS: Final = """dataset d WHERE d.id = NEW.dataset_id AND d.licence = NEW.licence
    AND NEW.label_set_version = (SELECT max(version) FROM label_set WHERE dataset_id = d.id)
    AND NEW.guideline_version = (SELECT max(version) FROM guideline WHERE dataset_id = d.id)"""
# No join, and "+ 0" below: a planner must not read a whole release, by its key, for each new row.
_SAME_IMAGE: Final = f"""release_item o WHERE o.source = NEW.source AND o.page = NEW.page
    AND (SELECT dataset_id FROM dataset_release WHERE id = o.release_id) = {_ITS_DATASET}"""
_RELEASE: Final = "dataset_release WHERE id = NEW.release_id"
_OTHER_SPLIT: Final = "o.split <> '' AND o.split <> NEW.split"

_GENERATED: Final = _any("recipe WHERE item_id = NEW.item_id")
_PARKED: Final = "parked WHERE item_id = NEW.item_id"
_MAY_FIX: Final = f"NEW.submitted AND {_serves('NEW.author_id', 'validator')}"
_IN_REVIEW: Final = _standing("state = 'in-review'")
_JUDGED_OR_FOREIGN: Final = f"""{_any("verdict WHERE item_id = NEW.item_id AND revision = NEW.number - 1")}
    OR NOT {
    _any('''revision WHERE item_id = NEW.item_id AND number = NEW.number - 1 AND submitted
        AND author_id = NEW.author_id''')
}"""
_WAS_SET_ASIDE: Final = _any(
    """voiding o JOIN verdict v ON v.id = o.verdict_id WHERE o.item_id = NEW.item_id
    AND v.revision = NEW.revision AND v.round = NEW.round AND v.validator_id = NEW.validator_id"""
)

# For the tables whose other rules each engine words for itself. These come after those.
FURTHER: Final[dict[str, Rules]] = {
    "revision": [
        ("generated", _GENERATED),
        (
            "not-in-crew",
            f"NOT {_serves('NEW.author_id', 'designer')} AND NOT ({_MAY_FIX} AND {_IN_REVIEW})",
        ),
        (
            "not-recallable",
            f"NEW.origin = 'recalled' AND (NEW.submitted OR NOT {_IN_REVIEW} OR {_JUDGED_OR_FOREIGN})",
        ),
    ],
    "verdict": [("not-in-crew", _left_out("NEW.validator_id", "validator")), ("set-aside", _WAS_SET_ASIDE)],
    "reopening": [
        ("generated", _GENERATED),
        (
            "not-in-crew",
            f"""NEW.kind <> 'new-source' AND {_lacks("admin")}
            AND NOT {_serves("NEW.member_id", "designer")} AND NOT {_serves("NEW.member_id", "validator")}""",
        ),
    ],
}

RULES: Final[dict[str, Rules]] = {
    "item_comment": [
        ("inactive", _lacks("true")),
        ("archived", _ARCHIVED),
        ("repeated", _any("item_comment WHERE token = NEW.token")),
        (
            "no-thread",
            f"""CASE WHEN NEW.kind = 'pin' THEN NEW.thread IS NOT NULL ELSE NOT
            {_any("item_comment WHERE id = NEW.thread AND item_id = NEW.item_id AND kind = 'pin'")} END""",
        ),
    ],
    "sampling": [("not-admin", _lacks("admin"))],
    "serving": [
        ("not-designer", _lacks("designer")),
        ("archived", _ARCHIVED),
        ("not-in-crew", _left_out("NEW.member_id", "designer")),
        ("generated", _GENERATED),
        ("not-blind", _KNOWS_ITEM),
        ("not-blind", _any("serving WHERE item_id = NEW.item_id AND member_id = NEW.member_id")),
        ("stale", f"NOT {_standing('head = NEW.revision')}"),
        ("stale", _standing("CASE NEW.kind WHEN 'gold' THEN state <> 'validated' ELSE state = 'open' END")),
    ],
    "attempt": [
        ("history", _any("attempt WHERE item_id = NEW.item_id AND member_id = NEW.member_id")),
        ("not-designer", f"NOT NEW.abandoned AND {_lacks('designer')}"),
        ("not-in-crew", f"NOT NEW.abandoned AND {_left_out('NEW.member_id', 'designer')}"),
    ],
    "dataset_release": [
        ("not-releaser", _lacks(MAY_RELEASE)),
        ("name-taken", _any("dataset_release WHERE dataset_id = NEW.dataset_id AND name = NEW.name")),
        (
            "other-dataset",
            _any("dataset_release WHERE id = NEW.supersedes AND dataset_id <> NEW.dataset_id"),
        ),
        ("stale", f"NOT {_any(_AS_IT_STANDS)}"),
    ],
    "release_item": [
        (
            "history",
            f"""NOT {_any(f"{_RELEASE} AND NEW.position BETWEEN 0 AND size - 1")}
            OR {_any("release_item WHERE item_id = NEW.item_id AND release_id + 0 = NEW.release_id")}""",
        ),
        (
            "other-dataset",
            _any(f"{_RELEASE} AND dataset_id <> {_ITS_DATASET}"),
        ),
        ("unreleasable", f"NOT ({_WAS_VALIDATED}) AND NOT {_WAS_GENERATED}"),
        ("split", _any(f"release_item o WHERE o.item_id = NEW.item_id AND {_OTHER_SPLIT}")),
        # Two ranges of the index, so that copies in the same split are not all read for each new one.
        *(
            ("split", _any(f"{_SAME_IMAGE} AND {other}"))
            for other in ("o.split > NEW.split", "o.split > '' AND o.split < NEW.split")
        ),
        ("stale", f"NOT {_ITS_IMAGE}"),
    ],
    "release_withdrawal": [
        ("not-releaser", _lacks(MAY_RELEASE)),
        ("other-dataset", _any(f"{_RELEASE} AND dataset_id <> NEW.dataset_id")),
        ("history", _any("release_withdrawal WHERE release_id = NEW.release_id")),
        ("no-reason", "trim(NEW.reason) = ''"),
    ],
    "crew": [("not-admin", _lacks("admin"))],
    "question": [
        ("inactive", _lacks("true")),
        ("archived", _ARCHIVED),
        ("parked", f"NEW.kind = 'ask' AND {_any(_PARKED)}"),
        ("not-parked", f"NEW.kind <> 'ask' AND NOT {_any(_PARKED)}"),
        ("not-admin", f"NEW.kind = 'answer' AND {_lacks('admin')}"),
        ("not-asker", f"NEW.kind = 'withdraw' AND NOT {_any(f'{_PARKED} AND member_id = NEW.member_id')}"),
        ("no-reason", "NEW.kind <> 'withdraw' AND trim(NEW.text) = ''"),
        # Ids give the order, and on a server this one was drawn before the wait for the lock.
        ("stale", f"NEW.id > 0 AND {_any('question WHERE item_id = NEW.item_id AND id > NEW.id')}"),
    ],
    "voiding": [
        ("not-admin", _lacks("admin")),
        # Never a rejection, or an admin could lift one from their own work.
        (
            "no-approval",
            """NOT EXISTS (SELECT 1 FROM standing_verdict
            WHERE id = NEW.verdict_id AND item_id = NEW.item_id AND decision = 'approve')""",
        ),
        ("no-reason", "trim(NEW.reason) = ''"),
    ],
    "saved_filter": [("inactive", _lacks("true"))],
    "briefing": [("inactive", _lacks("true"))],
    "guideline_picture": [
        ("not-admin", _lacks("admin OR id = (SELECT created_by FROM dataset WHERE id = NEW.dataset_id)"))
    ],
    "prediction": [
        ("history", f"NOT {_own_unsubmitted('predicted')}"),
        ("other-dataset", f"NEW.dataset_id <> {_ITS_DATASET}"),
    ],
    "recipe": [
        ("history", f"NEW.revision <> 1 OR NOT {_own_unsubmitted('generated')}"),
        ("history", "NEW.kind = 'generated' AND NEW.from_item IS NOT NULL"),
        (
            "not-degradable",
            f"""NEW.kind = 'degraded'
            AND NOT ({_validated("NEW.from_item", "NEW.from_revision", "NEW.from_round")})""",
        ),
    ],
}
