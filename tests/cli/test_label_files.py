"""`dataset set` with a list of labels and a grammar."""

GRAMMAR = '<grammar><rule category="S"><category name="y" terminal="true"/></rule></grammar>'
INK = """<ink><annotation type="truth">x</annotation><trace id="0">0 0, 5 5</trace>
<traceGroup><traceGroup><annotation type="truth">x</annotation><traceView traceDataRef="0"/></traceGroup>
</traceGroup></ink>"""


def test_a_grammar_warns_at_submission_and_outlives_a_change_of_labels(run, in_team, tmp_path):
    (tmp_path / "a.inkml").write_text(INK)
    (tmp_path / "grammar.xml").write_text(GRAMMAR)
    (tmp_path / "labels.txt").write_text("x\n\\sqrt\nD\n")
    run("import ink a.inkml")
    run("dataset set ink --grammar grammar.xml")
    assert run("dataset set ink --labels labels.txt --json").json["dataset"]["labels"][-1] == "D"
    assert "grammar" in run("submit ink --all").err


def test_files_that_are_no_use_are_refused_by_name(run, in_team, tmp_path):
    (tmp_path / "a.inkml").write_text(INK)
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "old.txt").write_bytes(b"t\xfcr")
    run("import ink a.inkml")
    assert "empty.txt: The file must list" in run("dataset set ink --labels empty.txt", status=1).err
    assert "old.txt: The text is not Unicode" in run("dataset set ink --labels old.txt", status=1).err
    assert "none.xml: The file cannot be read" in run("dataset set ink --grammar none.xml", status=1).err
