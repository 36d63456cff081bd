from app import desktop_menu


def test_the_help_menu_adds_and_removes_the_desktops_entry(launch, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    ui = launch()
    for command, words, there in (("add", "now in", True), ("remove", "no longer", False)):
        ui.window.commands[f"menu_{command}"].trigger()
        ui.settle()
        assert (words in ui.notice, desktop_menu.entry_path().exists()) == (True, there)
