"""Work that waits on this computer, and images that are kept on it."""

from review.workflow import drafts, outbox, sources
from review.workflow.image_cache import ImageCache
from review.workflow.outbox import Parcel
from tests.workflow.team import bare, drawing


def test_parcels_outlive_the_program_in_order_and_count_once_however_often_they_are_sent(team):
    designer, work = team.designer, team.work(drawing(2))
    outbox.keep(designer.workspace, Parcel("label", designer.member_id, team.item(), "stairs"))
    outbox.keep(designer.workspace, outbox.submission(designer, team.dataset, team.item(), work))
    (label, submission), problems = outbox.left_over(designer.workspace)
    assert problems == []
    assert outbox.send(designer.workspace, label).code == "not-admin"
    assert [outbox.send(designer.workspace, submission) for _ in range(2)] == [None, None]
    assert outbox.left_over(designer.workspace) == ([], [])

    for deed in ("approve", "withdraw", "reject"):
        parcel = Parcel(deed, team.first.member_id, team.item(), "Too wide")
        assert [outbox.send(team.first.workspace, parcel) for _ in range(2)] == [None, None]
    view = team.view()
    assert (view.document, len(view.history.revisions)) == (drawing(2), 1)
    assert [verdict.decision for verdict in view.history.verdicts] == ["approve", "withdraw", "reject"]


def test_a_submission_that_went_stale_while_it_waited_becomes_a_draft(team):
    parcel = outbox.submission(team.designer, team.dataset, team.item(), team.work(drawing(2)))
    team.submit(team.both, document=drawing(3))
    assert outbox.send(team.designer.workspace, parcel).code == "stale"
    assert team.view().draft.document == drawing(2)


def test_a_submission_that_names_no_source_stays_a_draft_if_its_source_was_replaced(team):
    parcel = outbox.submission(team.designer, team.dataset, team.item(), team.work(drawing(2), drawn_on=""))
    team.bring(bare("p1.png", 99), replace=True)
    assert outbox.send(team.designer.workspace, parcel).code == "source-replaced"
    view = team.view()
    assert view.draft.document == drawing(2)
    assert sources.is_replaced(view.item, drafts.resume(view).drawn_on)


def test_the_image_cache_stays_within_its_limit_and_never_serves_a_damaged_file(team, engine, own_home):
    sources = [team.item(name).source for name in ("p1", "p2", "p10")]
    files = [team.workspace.source_bytes(source) for source in sources]
    cache = ImageCache(team.workspace, limit_bytes=sum(map(len, files)) - 1)
    assert [cache.get(source) for source in sources] == files
    cached = {path.name for path in own_home.glob("images/*")}
    if engine == "sqlite":
        assert cached == set()
        return
    assert sources[2] in cached
    assert sources[0] not in cached
    (own_home / "images" / sources[2]).write_bytes(b"cut short")
    assert cache.get(sources[2]) == files[2]
