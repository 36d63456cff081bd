"""Takes the screenshots in docs/images from the real window, on the demo.

xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python scripts/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from app.desktop.start import prepare
from review.datasets.demo import create_demo

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def pause() -> None:
    loop = QEventLoop()
    QTimer.singleShot(1500, loop.quit)
    loop.exec()


def main() -> None:
    window = prepare(str(create_demo()), None)
    window.setGeometry(0, 0, 1366, 768)
    pause()
    assert window.view is not None
    page = window.view.bench_page

    def take(name: str, *commands: str) -> None:
        for command in commands:
            window.commands[command].trigger()
        pause()
        window.notice.hide()
        window.grab().save(str(IMAGES / f"{name}.png"))

    take("annotate", "theme.light", "tool.Select", *["next_element"] * 4)
    page.inspector.tabs.setCurrentWidget(page.inspector.history)
    take("review", "theme.dark", "page.review")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TRUTHMARK_HOME"] = home
        app = QApplication([])
        IMAGES.mkdir(exist_ok=True)
        main()
