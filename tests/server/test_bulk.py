from functools import partial

from annotators.core.report import Report
from annotators.core.samples import Collection
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import batches, verdicts
from storage import bulk
from tests.formats.making import sample
from tests.workflow.team import drawing


def test_an_import_does_not_read_all_revisions_for_each_new_one(team, sql, monkeypatch):
    def rows_scanned_after(numbers):
        pages = [sample(f"{number}.png", document=drawing()) for number in numbers]
        import_collection(team.lead, ImportRequest("plans"), Collection("boxes", pages), Report())
        team.workspace.store.at_once(lambda tx: tx.exec_driver_sql("SELECT pg_stat_force_next_flush()"))
        query = "SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'revision'"
        return owner.execute(query).fetchone()[0]

    owner = sql()
    with monkeypatch.context() as unprepared:
        unprepared.setattr(bulk, "expect_many_rows", lambda tx: None)
        rows_scanned_after(range(3))
        owner.execute("ANALYZE")
        before = rows_scanned_after(range(3, 12))
    assert rows_scanned_after(range(12, 40)) - before < 28 < before


def test_a_batch_of_approvals_does_not_read_all_verdicts_for_each_new_one(team, sql):
    def rows_scanned_after(numbers):
        approve = partial(verdicts.approve, team.first)
        assert not batches.run(
            team.first, [f"{at}.png" for at in numbers], team.item, approve, Report()
        ).refused
        store.at_once(lambda tx: tx.exec_driver_sql("SELECT pg_stat_force_next_flush()"))
        query = "SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'verdict'"
        return owner.execute(query).fetchone()[0]

    team.bring(*(sample(f"{number}.png", document=drawing()) for number in range(32)), submit=True)
    owner, store = sql(), team.first.workspace.store
    rows_scanned_after(range(3))
    owner.execute("ANALYZE")
    # Too few to count as many, so they leave plans that scan.
    before = rows_scanned_after(range(3, 12))
    assert rows_scanned_after(range(12, 32)) == before > 100
    assert store.at_once(lambda tx: tx.exec_driver_sql("SHOW enable_seqscan").scalar()) == "on"
