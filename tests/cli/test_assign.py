"""The `assign` command."""


def test_items_are_assigned_by_name_or_by_state_and_taken_back(run, in_team, team):
    team.submit(name="p10")
    assert run("assign plans p1 --to both --json").json == {"assigned": 1, "to": "both"}
    assert run("assign plans --all --state open --to designer --json").json["assigned"] == 2
    assert [team.view(name=name).listed.assigned_to for name in ("p1", "p10")] == ["designer", None]
    assert run("assign plans --all --nobody").out == "Assigned 2 items to nobody.\n"


def test_assigning_needs_an_admin_and_one_choice(run, in_team):
    run("assign plans p1 --to both --as both", status=3)
    for line in ("p1", "p1 --to both --nobody", "--to both"):
        run(f"assign plans {line}", status=2)
