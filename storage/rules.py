"""The rules for comments, blind work, tags and releases, in SQL that both engines understand.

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
}
MAY_TAG: Final = "admin OR contributor OR designer"
MAY_RELEASE: Final = "admin OR contributor"


def _lacks(roles: str) -> str:
    return f"NOT EXISTS (SELECT 1 FROM member WHERE id = NEW.member_id AND active AND ({roles}))"


def _any(rows: str) -> str:
    return f"EXISTS (SELECT 1 FROM {rows})"


def _standing(condition: str) -> str:
    return _any(f"item_standing WHERE id = NEW.item_id AND {condition}")


def works_blind(member_id: str, item_id: str = "NEW.item_id") -> str:
    done = _any("attempt t WHERE t.item_id = s.item_id AND t.member_id = s.member_id")
    return _any(f"serving s WHERE s.item_id = {item_id} AND s.member_id = {member_id} AND NOT {done}")


_ARCHIVED: Final = _any(
    "item i JOIN dataset d ON d.id = i.dataset_id WHERE i.id = NEW.item_id AND (i.archived OR d.archived)"
)
_KNOWS_ITEM: Final = f"""{_any("author WHERE item_id = NEW.item_id AND member_id = NEW.member_id")}
    OR {_any("verdict WHERE item_id = NEW.item_id AND validator_id = NEW.member_id")}"""
_VERDICTS: Final = (
    "standing_verdict WHERE item_id = NEW.item_id AND revision = NEW.revision AND round = NEW.round"
)
_HAD_QUORUM: Final = f"""revision r WHERE r.item_id = NEW.item_id AND r.number = NEW.revision AND r.submitted
    AND r.source = NEW.source AND r.quorum <= (SELECT count(*) FROM {_VERDICTS})"""
# A rejection at a second look overturns the earlier round.
_REJECTED: Final = """standing_verdict WHERE item_id = NEW.item_id AND revision = NEW.revision
    AND round >= NEW.round AND decision = 'reject'"""
_WAS_VALIDATED: Final = f"{_any(_HAD_QUORUM)} AND NOT {_any(_REJECTED)}"
_ITS_IMAGE: Final = """(SELECT source = NEW.source AND page = NEW.page AND width = NEW.width
    AND height = NEW.height FROM item WHERE id = NEW.item_id)"""
_AS_IT_STANDS: Final = """dataset d WHERE d.id = NEW.dataset_id AND d.licence = NEW.licence
    AND NEW.label_set_version = (SELECT max(version) FROM label_set WHERE dataset_id = d.id)
    AND NEW.guideline_version = (SELECT max(version) FROM guideline WHERE dataset_id = d.id)"""
_ITS_DATASET: Final = "(SELECT dataset_id FROM item WHERE id = NEW.item_id)"
# No join, and "+ 0" below: a planner must not read a whole release, by its key, for each new row.
_SAME_IMAGE: Final = f"""release_item o WHERE o.source = NEW.source AND o.page = NEW.page
    AND (SELECT dataset_id FROM dataset_release WHERE id = o.release_id) = {_ITS_DATASET}"""
_RELEASE: Final = "dataset_release WHERE id = NEW.release_id"
_OTHER_SPLIT: Final = "o.split <> '' AND o.split <> NEW.split"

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
        ("not-blind", _KNOWS_ITEM),
        ("not-blind", _any("serving WHERE item_id = NEW.item_id AND member_id = NEW.member_id")),
        ("stale", f"NOT {_standing('head = NEW.revision')}"),
        ("stale", _standing("CASE NEW.kind WHEN 'gold' THEN state <> 'validated' ELSE state = 'open' END")),
    ],
    "attempt": [
        ("history", _any("attempt WHERE item_id = NEW.item_id AND member_id = NEW.member_id")),
        ("not-designer", f"NOT NEW.abandoned AND {_lacks('designer')}"),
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
        ("unreleasable", f"NOT ({_WAS_VALIDATED})"),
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
}
