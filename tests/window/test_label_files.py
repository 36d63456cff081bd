"""A dataset's labels and grammar, from the domain or from files."""

from annotators.domains.ink.classes import CLASSES

GRAMMAR = '<grammar><rule category="S"><category name="x" terminal="true"/></rule></grammar>'


def new_ink_dataset(ui):
    ui.window.commands["new_dataset"].trigger()
    ui.settle()
    ui.type("ink")
    ui.choose(ui.dialog.domain, "Handwritten math")
    ui.click("Create")
    return ui.window.view.desk


def test_an_ink_dataset_starts_with_its_classes_which_a_list_can_replace(ui, tmp_path):
    desk = new_ink_dataset(ui)
    assert tuple(label.name for label in desk.dataset.labels) == CLASSES
    assert not ui.page.inspector.labels.grid.isHidden()
    (tmp_path / "list.txt").write_bytes("process\r\n\r\n arrow\r\nx\r\n".encode("utf-16"))
    ui.keys("Ctrl+L")
    ui.pick_in_file_dialog(tmp_path / "list.txt")
    ui.click("Replace from a list…")
    ui.click("Save")
    assert [label.name for label in desk.dataset.labels.offered] == ["x", "process", "arrow"]
    assert len(desk.dataset.labels) == 103
    assert ui.page.inspector.labels.grid.isHidden()


def test_a_grammar_is_loaded_refused_and_removed(ui, tmp_path):
    desk = new_ink_dataset(ui)
    (tmp_path / "bad.xml").write_text("<grammar>\n<rule>")
    (tmp_path / "good.xml").write_text(GRAMMAR)
    ui.keys("Ctrl+L")
    ui.pick_in_file_dialog(tmp_path / "bad.xml")
    ui.click("Load a grammar…")
    assert "bad.xml:2: This is not well-formed XML" in ui.dialog.problem.text()
    ui.pick_in_file_dialog(tmp_path / "good.xml")
    ui.click("Load a grammar…")
    ui.click("Save")
    assert desk.dataset.labels.grammar == GRAMMAR
    ui.keys("Ctrl+L")
    ui.click("Remove the grammar")
    ui.click("Save")
    assert desk.dataset.labels.grammar == ""
