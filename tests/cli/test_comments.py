def test_pins_from_adding_to_resolving(run, team, in_team):
    team.submit()
    added = run("comment add plans p1 --as first --reason label --element e0 --json").json["thread"]
    assert (added["number"], added["element"], added["at"]) == (1, "e0", [8.0, 30.0])
    run("comment add plans p1 --as first --reason missed --at 3 4.5 --text", "A door")
    run("reject plans p1 --as first")
    assert team.view().return_reasons == [("first", "(1) Wrong label; (2) Missed: A door")]
    run("comment reply plans p1 2 --as designer --text", "-Where?")
    run("comment resolve plans p1 1 --as designer")
    [left] = run("comment list plans p1 --open --json").json["threads"]
    assert (left["at"], left["replies"][0]["text"]) == ([3, 4.5], "-Where?")
    run("comment reopen plans p1 1")
    assert "1. [open] first: Wrong label\n   designer resolved it" in run("comment list plans p1").out
    assert "Added pin 2: Missed" in run("history plans p1").out


def test_mistakes_are_named(run, team, in_team):
    team.submit()
    assert "no element “zz”" in run("comment add plans p1 --reason label --element zz", status=1).err
    assert "missed, extra" in run("comment add plans p1 --reason odd", status=1).err
    assert "no pin 0" in run("comment resolve plans p1 0", status=1).err
    assert "--reason" in run("reject plans p1", status=2).err
