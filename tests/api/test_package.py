"""Importing the package from a user's own script."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import truthmark
from app.diagnosis import version


def run_script(path, text):
    path.write_text(text)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.run([sys.executable, path], env=environment, capture_output=True, text=True)


def test_only_the_promised_names_are_public():
    assert {name for name in vars(truthmark) if not name.startswith("_")} == set(truthmark.__all__) - {
        "__version__"
    }
    assert truthmark.__version__ == version()


@pytest.mark.parametrize("name", ["storage.py", "review.py", "resources.py", "annotators/__init__.py"])
def test_a_module_that_hides_ours_is_named_and_not_run(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("print('run')")
    done = run_script(tmp_path / "train.py", "import truthmark")
    assert f"ImportError: {tmp_path / name} hides Truthmark's own package" in done.stderr
    assert done.stdout == ""


def test_a_script_named_app_is_warned_but_works_beside_a_data_folder_and_without_qt(tmp_path, location):
    (tmp_path / "resources").mkdir()
    script = f"""
import sys, truthmark
with truthmark.open({location!r}) as workspace:
    print(workspace.datasets[0].name, "PySide6" in sys.modules)
"""
    done = run_script(tmp_path / "app.py", script)
    assert done.stdout.split() == ["plans", "False"]
    assert "app.py hides Truthmark's own package" in done.stderr
