from app.desktop.file_fields import SourceFields, TargetFields
from review.datasets.files import all_formats
from tests.formats.making import contents, folder
from tests.ink.ink_files import inkml


def test_ink_is_converted_without_its_writer(launch, tmp_path):
    source = folder(tmp_path / "in", {"a.inkml": inkml(notes='<annotation type="age">77</annotation>')})
    ui = launch()
    ui.window.commands["convert"].trigger()
    target = ui.dialog.target
    assert not target.anonymous.isVisible()
    target.format.setCurrentIndex(target.format.findData("lg"))
    target.format.activated.emit(target.format.currentIndex())
    assert target.second_inside.isVisible()
    ui.fill(ui.dialog.source.path, source)
    ui.fill(target.out, tmp_path / "out")
    ui.click(target.anonymous)
    ui.click("Convert")
    files = contents(tmp_path / "out")
    assert (b"Sup" in files["a.lg"], b"age" in files["a.inkml"]) == (True, False)


def test_the_fields_follow_the_domain(qtbot):
    source, target = SourceFields(), TargetFields(all_formats(), "xml")
    qtbot.addWidget(source)
    qtbot.addWidget(target)
    assert source.format.findData("latex") < 0 < source.format.findData("lg")
    target.anonymous.setChecked(True)
    target.offer_for("ink")
    assert (target.key, target.format.findData("coco"), target.options().anonymous) == ("xml", -1, True)
    target.offer_for("boxes")
    assert (target.anonymous.isHidden(), target.options().anonymous) == (True, False)
