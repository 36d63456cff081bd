"""Which commands the item on the bench allows, by the names that the table of commands gives their needs."""

from app.desktop.bench.bench import Bench


def facts_of(bench: Bench, *, active: bool, asking_reason: bool) -> dict[str, bool]:
    """The bench is not `active` while another page is shown."""
    desk, editor, item = bench.desk, bench.editor, bench.item if active else None
    view = item.view if item else None
    idle, editable = not (bench.busy or (item and item.sent)), active and bench.editable
    judging = bool(view and bench.task == "review" and idle and not bench.past and not view.why_no_verdict)
    own = view.own_verdict.decision if view and view.own_verdict else ""
    seen = bench.seen or bool(judging and view and bench.pictures.is_damaged(view.item))
    # A lowered quorum takes hold only through a new submission, even of the same document.
    requorum = bool(
        view and bench.shows_own_work and not view.why_no_drawing and view.item.quorum != view.dataset.quorum
    )
    validated = view is not None and view.item.state == "validated"
    return {
        "bench": active and desk.dataset is not None,
        "tagging": active and desk.holds("admin", "contributor", "designer"),
        "assigning": active and desk.holds("admin") and not desk.alone,
        "item": item is not None,
        "editable": editable,
        "selection": item is not None and bool(editor.selection),
        "changeable": editable and not editor.selection <= editor.locked,
        "redo": editable and editor.can_redo,
        "drafted": bool(item and bench.shows_own_work and idle and (item.unsaved or item.view.draft)),
        "submittable": bool(item and idle and not item.is_stale and (editable or requorum)),
        "skippable": (judging and not own)
        or (editable and view is not None and view.item.state != "in-review"),
        "approvable": judging and own != "approve" and not asking_reason and seen,
        "rejectable": judging and own != "reject",
        "judged": bool(own) and idle,
        "reopenable": validated and (desk.holds("admin") or desk.may("designer") or desk.may("validator")),
        "archivable": item is not None and desk.holds("contributor", "admin"),
    }
