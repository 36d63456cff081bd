"""search and relabel."""


def test_hits_are_listed_and_relabelled_only_when_asked(run, in_team, team):
    team.validate("p1")
    hits = run("search plans --label door --author designer --json").json["hits"]
    assert {(hit["item"], hit["state"], hit["kind"]) for hit in hits} == {("p1.png", "validated", "box")}
    assert "1 item would lose validation" in run("relabel plans --label door --to window").out
    assert team.item().state == "validated"
    assert run("relabel plans --label door --to window --yes --json").json["done"] == ["p1.png"]
    assert len(run("search plans --label window --state in-review --json").json["hits"]) == len(hits)
    run("relabel plans --to window --yes", status=2)
    run("relabel plans --label window --to door --as first", status=3)
