from review.workflow import queue


def test_shares_are_set_and_servings_listed_and_ended(run, team, in_team):
    item = team.submit()
    dataset = run("dataset set plans --duplicate-percent 100 --json").json["dataset"]
    assert (dataset["duplicate_percent"], dataset["gold_percent"]) == (100, 0)
    assert "between 0 and 100" in run("dataset set plans --gold-percent 101", status=2).err
    assert queue.next_for(team.lead, item.dataset_id, "draw") == item.id
    assert run("status plans --json").json["counts"]["in-review"] == 1
    assert run("item list plans --state in-review --json").json["items"][0]["name"] == "p1.png"
    [served] = run("blind list plans --json").json["servings"]
    assert (served["item"], served["member"], served["kind"]) == ("p1.png", "lead", "duplicate")
    assert run("blind abandon plans --member lead --json").json["abandoned"] == ["p1.png"]
    assert run("blind list plans --json").json["servings"] == []
