"""A small task, and entrants who go for it."""

import importlib.util
import threading
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from annotators.core.report import Report
from annotators.degrade.models import library
from annotators.degrade.recipe import ANY_ROTATION, USUAL_SCALING, Recipe
from annotators.degrade.symbols import SymbolTest
from app.portal.serving import Server, portal_of
from review.benchmark.portal import boards, entering, managing, material, tasks
from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.entering import About
from review.benchmark.portal.material import Material
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.tasks import Settings
from review.datasets import generated, releases, splits_setting
from tests.workflow.team import drawing

PASSWORD = "ten or more létters"
TRUTH = {"p2.png": "door", "p10.png": "window"}


class Clock:
    def __init__(self):
        self.time = datetime.now(UTC).replace(hour=12)

    def __call__(self):
        return self.time

    def forward(self, **span):
        self.time += timedelta(**span)


def settings(*protocols, **more):
    return Settings(protocols=tuple(map(managing.scoring_of, protocols or ["grec"])), **more)


def add_task(team):
    for name, label in {"p1.png": "door", **TRUTH}.items():
        item = team.validate(name, drawing(1, label))
        split = "test" if name in TRUTH else "train"
        splits_setting.tag_items(team.lead, team.dataset.id, [item.id], "split", split)
    release = releases.create(team.lead, team.dataset, "1.0", Report())
    return managing.create(team.lead, "plans", release, settings(), Report())


def add_symbols(lead):
    """Eight hidden images of four models, and two to train on."""
    test = SymbolTest("sym", library()[:4], Recipe(ANY_ROTATION, USUAL_SCALING), 10, 1, size=96)
    dataset = generated.generate_dataset(lead, "symbols", test, Report()).dataset
    splits_setting.draw(lead, dataset.id, splits_setting.Draw(shares=(20, 0, 80)), Report())
    release = releases.create(lead, dataset, "1.0", Report())
    return managing.create(lead, "symbols", release, settings(title="Symbols", modality="Drawn"), Report())


def grec(labels):
    symbol = (
        "<imageresult><imagename>{}</imagename><symbol><symbolname>{}</symbolname></symbol></imageresult>"
    )
    return f"<testresult>{''.join(symbol.format(*pair) for pair in labels.items())}</testresult>".encode()


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def template_matcher():
    path = Path(__file__).parents[2] / "examples" / "template_matcher.py"
    spec = importlib.util.spec_from_file_location("template_matcher", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@contextmanager
def served(site, *, apart=False):
    with portal_of(site, "Benchmarks", scorer=Scorer(site, apart=apart)) as parts:
        server = Server(parts, "127.0.0.1", 0)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server.url
        finally:
            server.stop()
            thread.join()


class Contest:
    def __init__(self, team, site, task):
        self.team, self.site, self.name, self.accounts = team, site, task.name, Accounts(site)

    @property
    def task(self):
        return tasks.named(self.site.store, self.name, drafts=True)

    @property
    def public_names(self):
        """By the items' own."""
        task = self.task
        with self.site.store.reading() as tx:
            rows = material.rows_by_part(tx, task, task.current)["test"]
        return {row.name: Material(self.site.store, task, task.current).public_name(row) for row in rows}

    def register(self, name):
        return self.accounts.register(name, PASSWORD)

    def results(self, right=2):
        labels = {name: label if at < right else "stairs" for at, (name, label) in enumerate(TRUTH.items())}
        return grec({public: labels[name] for name, public in self.public_names.items()})

    def submit(self, entrant, right=2, *, method="M", public=True, data=None, file="results.xml"):
        task, about = self.task, About(method, public=public)
        return entering.submit(
            self.site, entrant, task, task.current, about, file, data or self.results(right)
        )

    def score(self):
        return Scorer(self.site, apart=False).catch_up()

    def entry(self, entrant, entry_id):
        self.score()
        return boards.entry(self.site.store, entry_id, entrant)

    def board(self, mode="offline", **more):
        self.score()
        found = boards.leaderboard(self.site.store, self.task, self.task.current, mode, **more)
        return [(one.rank, one.row.method) for one in found]
