from PIL import Image

from tests.formats.making import folder, patch_in
from tests.formats.test_vector_sources import pdf, svg
from tests.window.scenes import make_team

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def test_a_drawing_is_sharp_within_one_of_its_pixels(launch, tmp_path):
    source = folder(tmp_path / "in", {"a.svg": svg('<rect x="50.5" width="9" height="50"/>')})
    ui = launch(make_team(tmp_path / "team.truthmark", source), "lead")
    ui.until(lambda: ui.canvas.pixels)
    assert ui.canvas.pixels.levels[0].grey[25, 50] in range(120, 136)
    ui.canvas.zoom(4)
    ui.until(lambda: (ui.colour_at((50.3, 25)), ui.colour_at((50.7, 25))) == (WHITE, BLACK))
    ui.canvas.set_tones(-50, 0)
    ui.until(lambda: ui.colour_at((50.3, 25)) == (191, 191, 191))
    item = ui.bench.item.view.item
    ui.until(lambda: ui.bench.pictures.thumbnail(item))


def test_a_pdf_is_imported_and_shown_at_the_chosen_resolution(ui, tmp_path):
    ui.window.commands["import"].trigger()
    ui.fill(ui.dialog.source.path, folder(tmp_path / "in", {"doc.pdf": pdf("", "")}))
    ui.dialog.source.dpi.setValue(144)
    ui.until(lambda: "would import" in ui.dialog.preview.whole_text)
    ui.click("Import")
    ui.until(lambda: "doc.pdf#2" in ui.listed)
    ui.click_row(ui.page.items.rows, ui.listed.index("doc.pdf#2"))
    ui.until(lambda: ui.name == "doc.pdf#2" and ui.canvas.pixels)
    shown = Image.fromarray(ui.canvas.pixels.levels[0].array)
    assert (shown.size, patch_in(shown)) == ((288, 144), (36, 36, 144, 72))
