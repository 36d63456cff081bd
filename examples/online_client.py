"""Enters the template matcher for a task of isolated symbols, offline and online.

TRUTHMARK_TOKEN=... python online_client.py URL TASK
"""

import sys
import tempfile
import zipfile
from pathlib import Path

from template_matcher import Matcher, result_xml, run

import truthmark


def main(url: str, task: str) -> None:
    portal = truthmark.Portal(url)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with zipfile.ZipFile(portal.download(task, "test", folder / "test.zip")) as archive:
            archive.extractall(folder)
        run(folder / f"{task}.test", folder / "results.xml", None)
        offline = portal.submit(task, folder / "results.xml", method="Template matcher", public=True)
        matcher = Matcher.from_folder(folder / "models")

    def recognise(item: truthmark.OnlineItem) -> bytes:
        return result_xml(task, {item.name: matcher.recognise(item.data)})

    online = portal.evaluate(task, recognise, method="Template matcher", public=True)
    for entry in (offline, online):
        rate = entry.figures["grec.recognition_rate"]
        print(f"{entry.mode}: {rate:.1%}, rank {entry.rank}{', likely overfitting' * entry.flagged}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except truthmark.Error as error:
        sys.exit(f"error: {error}")
