from pathlib import Path


def test_people_commands(run, in_team, team, monkeypatch):
    Path("people.csv").write_text("name,roles\nthird,validator\nclerk,typist\n")
    planned = run("member enrol people.csv --dry-run --json", status=1).json["members"]
    assert [one["outcome"] for one in planned] == ["new", "refused"]
    run("member enrol people.csv", status=2)
    enrolled = run("member enrol people.csv --out files --json", status=1).json["members"][0]
    assert run("member connection third --out files --json").json["file"] == enrolled["file"]
    named = run("crew plans --validators first,second third --json").json
    assert named["validators"] == {"named": True, "members": ["first", "second", "third"]}
    run("crew plans --any-validator --as first", status=3)

    run("park plans p1 --as designer --question", "Is an arch a door?")
    assert "Waits for an admin" in run("questions").out
    run("unpark plans p1", status=3)
    run("answer plans p1 --text No.")
    assert run("questions plans --as designer --json").json["questions"][0]["answer"] == "No."
    team.submit()
    assert run("recall plans p1 p2 --as designer --json", status=3).json["done"] == ["p1.png"]
    team.validate()

    run("set-aside first --from 03/04/2026 --to 2999-01-01", status=2)
    line = "set-aside first --from 2020-01-01 --to 2999-01-01"
    assert "1 validated item would go back" in run(line).out
    assert team.item().state == "validated"
    run(f"{line} --yes", status=2)
    done = run(f"{line} --yes --reason Unseen. --json").json
    assert done["back_to_review"] == [{"dataset": "plans", "item": "p1.png"}]
    assert "Approved, and since set aside" in run("history plans p1").out
    monkeypatch.delenv("TRUTHMARK_USER")
    run("approve plans p1 --db", enrolled["file"])
    assert [one.validator_id for one in team.view().standing.verdicts][-1] == team.member("third").id
