"""Times the portal on loopback: python -m benchmarks.portal [ITEMS] [ENTRIES]."""

import statistics
import sys
import threading
import time
import urllib.request
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import truthmark
from annotators.core.report import Report
from annotators.degrade.models import library
from annotators.degrade.recipe import ANY_ROTATION, USUAL_SCALING, Recipe
from annotators.degrade.symbols import SymbolTest
from app.portal.serving import Server, portal_of
from review.benchmark.portal import managing
from review.benchmark.portal.site import Site
from review.benchmark.portal.tasks import Settings
from review.datasets import generated, releases
from review.workflow.workspace import Workspace
from storage.portal import entries

_ANSWER = "<imageresult><imagename>{}</imagename><symbol><symbolname>door</symbolname></symbol></imageresult>"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(folder: Path, site: Site, url: str, token: str, items: int, count: int) -> None:
    portal, test, results = truthmark.Portal(url, token), folder / "test.zip", folder / "results.xml"
    print(f"first download of {items:,} items: {timed(lambda: portal.download('t', 'test', test)):.1f} s")
    with zipfile.ZipFile(test) as archive:
        names = [name.removeprefix("items/") for name in archive.namelist() if name.startswith("items/")]
    results.write_text(f"<testresult>{''.join(map(_ANSWER.format, names))}</testresult>")
    print(f"upload to figures: {timed(lambda: portal.submit('t', results, method='M', public=True)):.1f} s")

    def answer(item: truthmark.OnlineItem) -> str:
        return f"<testresult>{_ANSWER.format(item.name)}</testresult>"

    seconds = timed(lambda: portal.evaluate("t", answer, method="M", wait=False))
    counted = portal.entry(2, wait=True).mean_seconds or 0
    print(f"online: {seconds / items / 2 * 1000:.0f} ms an item, of which {counted * 1000:.0f} on the clock")
    with site.store.writing() as tx:
        row = entries.get(tx, 1)
        assert row
        for _ in range(count - 1):
            entries.add(tx, **{name: value for name, value in asdict(row).items() if name != "id"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    times = [timed(lambda: opener.open(f"{url}tasks/t").read()) for _ in range(9)]
    print(f"leaderboard of {count:,} entries: {statistics.median(times) * 1000:.0f} ms")


def main(items: int = 200, count: int = 2000) -> None:
    with TemporaryDirectory() as folder, Workspace.create(Path(folder, "portal"), "lead") as workspace:
        lead, site = workspace.acting_as("lead"), Site(workspace.store)
        test = SymbolTest("symbols", library(), Recipe(ANY_ROTATION, USUAL_SCALING), items, 0)
        dataset = generated.generate_dataset(lead, "symbols", test, Report()).dataset
        settings = Settings(protocols=(managing.scoring_of("grec"),))
        managing.create(lead, "t", releases.create(lead, dataset, "1", Report()), settings, Report())
        with portal_of(site, "Benchmarks") as parts:
            token = parts.accounts.new_token(parts.accounts.register("Entrant", "a long password"))
            server = Server(parts, "127.0.0.1", 0)
            (thread := threading.Thread(target=server.run)).start()
            try:
                measure(Path(folder), site, server.url, token, items, count)
            finally:
                server.stop()
                thread.join()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
