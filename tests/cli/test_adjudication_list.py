from tests.workflow.test_adjudication import duplicated


def test_item_list_names_what_awaits_adjudication(run, team, in_team):
    duplicated(team, "p1", boxes=2)
    duplicated(team, "p2", boxes=3)
    assert [item["name"] for item in run("item list plans --disputed --json").json["items"]] == ["p2.png"]
