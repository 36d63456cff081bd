from review.quality import blind
from tests.workflow.team import drawing


def test_revisions_are_compared_and_restored(run, team, in_team):
    team.submit(document=drawing(1))
    assert "no earlier revision" in run("diff plans p1", status=1).err
    team.submit(document=drawing(2, "window"))
    found = run("diff plans p1 --json").json
    assert (found["from"], found["to"], found["source_replaced"]) == (1, 2, False)
    assert [one["kinds"] for one in found["differences"]] == [["relabelled"], ["added"]]
    assert "label “window” → “door”" in run("diff plans p1 --from 2 --to 1").out
    assert "no revision 9" in run("diff plans p1 --to 9", status=1).err
    assert "no draft" in run("diff plans p1 --to draft --as designer", status=1).err
    assert "nothing to restore" in run("restore-revision plans p1 2 --as designer", status=1).err
    run("restore-revision plans p1 1 --as first", status=3)
    run("restore-revision plans p1 1 --as designer")
    assert "1 removed, 1 relabelled" in run("diff plans p1 --to draft --as designer").out
    assert run("restore-revision plans p1 1 --as designer --submit --json").json["revision"] == 3
    assert "nothing changed" in run("diff plans p1 --from 1").out
    assert "Restored revision 1." in run("history plans p1").out
    blind.serve(team.both, team.item(), "duplicate")
    assert "no revision" in run("diff plans p1 --from 1 --to 2 --as both", status=1).err
