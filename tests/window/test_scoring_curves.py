"""The curves of a report, in the dialog that scores results."""

from annotators.core.charts import Colours
from tests.window.test_scoring import opened


def test_curves_are_shown_until_a_setting_changes(launch, tmp_path):
    (tmp_path / "t.txt").write_text("a lattice 0 0 30 0 0 30 5 2\nb frieze 0 0 20 0 0 90 6\n")
    (tmp_path / "r.txt").write_text("a lattice 0 0 30 0 0 30 3 1 0.9\nb frieze 500 0 20 0 0 90 6 0.4\n")
    ui = opened(launch, tmp_path / "t.txt", tmp_path / "r.txt", "Lattice")
    dialog, bar = ui.dialog, ui.dialog.tabs.tabBar()
    at = dialog.tabs.indexOf(dialog.curves)
    assert not bar.isTabVisible(at)
    ui.click("Score")
    ui.click(bar, bar.tabRect(at).center())
    assert dialog.curves.isVisible()
    image = dialog.curves.grab().toImage()
    for half in (0, image.width() // 2):
        places = ((half + x, y) for x in range(image.width() // 2) for y in range(0, image.height(), 3))
        assert any(image.pixelColor(x, y).name() in Colours().lines for x, y in places)
    ui.fill(dialog.fields.options["tau"], "0.5")
    assert not bar.isTabVisible(at)
