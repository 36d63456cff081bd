"""Choosing the domain of files that do not tell it."""

from annotators.core.report import Report
from app.desktop.file_fields import SourceFields
from review.datasets.files import inspect


def test_labelme_lines_are_axes_once_the_domain_is_chosen(qtbot, tmp_path):
    (tmp_path / "a.json").write_text('{"shapes": [{"shape_type": "line", "points": [[1, 2], [3, 4]]}]}')
    fields = SourceFields(tmp_path)
    qtbot.addWidget(fields)
    assert inspect(fields.request(), Report()).domain == "boxes"
    fields.domain.setCurrentIndex(fields.domain.findData("symmetry"))
    assert [one.kind for one in inspect(fields.request(), Report()).items[0].elements] == ["axis"]
