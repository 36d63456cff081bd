from annotators.core.report import Report
from annotators.core.samples import Collection
from review.datasets.importing import ImportRequest, import_collection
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
