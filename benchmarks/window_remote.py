"""Measures the real window against a server 50 ms away, and prints its table in docs/team-speed.md.

xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python -m benchmarks.window_remote
"""

import os
import statistics
import tempfile
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.probe import NONE, Probe
from benchmarks.slow_link import SlowLink
from benchmarks.team_site import Site
from scripts.local_server import LocalServer

_STEPS: Final = 12
_PAUSE_SECONDS: Final = 1.5


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        server = LocalServer(folder, durable=True)
        server.start()
        try:
            site = Site.found(server, designers=1, validators=1, items=1000)
            os.environ.update(TRUTHMARK_HOME=home, PGPASSWORD=site.password)
            print("| Key press to the next image painted | Median, ms | Slowest, ms |\n|---|--:|--:|")
            with SlowLink(server.port, 0.05) as link:
                for member in (*site.designers, *site.validators):
                    probe = Probe(site.url_of(member).replace(f":{server.port}/", f":{link.port}/"))
                    _measure(probe, drawing=member in site.designers)
                    probe.window.close()
        finally:
            server.stop(immediately=True)


def _measure(probe: Probe, *, drawing: bool) -> None:
    bench, press = probe.page.bench, partial(QTest.keyClick, probe.handle)
    submit = ("Submit", Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    acts = (
        [submit, ("Next in the list", Qt.Key.Key_D, NONE)]
        if drawing
        else [("Approve", Qt.Key.Key_Return, NONE)]
    )
    for name, key, held in acts:
        times = []
        for _ in range(_STEPS if drawing else _STEPS - 1):
            if name == "Submit":
                press(Qt.Key.Key_N, Qt.KeyboardModifier.ShiftModifier)
            probe.wait(_PAUSE_SECONDS)
            moved = partial(lambda before: bench.item is not before and bench.seen, bench.item)
            times.append(probe.timed(partial(press, key, held), moved))
        print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} |")


if __name__ == "__main__":
    app = QApplication([])
    main()
