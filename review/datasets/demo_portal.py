"""The demo's task. Its entries come from simple recognisers that really run, and are really scored."""

import io
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TypeAlias
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from annotators.core.report import Report
from review.benchmark.portal import entering, managing, material, online, posts
from review.benchmark.portal.entering import About
from review.benchmark.portal.material import Material
from review.benchmark.portal.posts import Content
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Site
from review.benchmark.portal.tasks import Settings, Task
from review.datasets import demo_results, releases, splits_setting
from review.workflow import datasets
from review.workflow.workspace import Actor
from storage.portal import entrants
from storage.portal.entrants import Entrant

Recogniser: TypeAlias = Callable[[bytes], str]
Features: TypeAlias = Callable[[NDArray[np.complex128]], NDArray[np.float64]]


def stage_portal(lead: Actor) -> None:
    site, dataset = Site(lead.workspace.store), datasets.named(lead.workspace, demo_results.DATASET)
    splits_setting.draw(lead, dataset.id, splits_setting.Draw(shares=(60, 0, 40)), Report())
    settings = Settings(
        title="Isolated symbols",
        description="Name the one architectural symbol in each image, turned, scaled and noisy as it is. "
        "The images were generated from the models that come with the data.",
        modality="Line drawings",
        purpose="Recognition",
        tags=("generated", "symbols"),
        protocols=(managing.scoring_of("grec"),),
    )
    task = managing.create(
        lead, "symbols", releases.create(lead, dataset, "1.0", Report()), settings, Report()
    )
    source = Material(site.store, task, task.current)
    with site.store.reading() as tx:
        rows = material.rows_by_part(tx, task, task.current)
        hidden = source.hidden(tx, rows["test"])
    images = {one.name: one.source.load() for one in hidden if one.source}
    models = {label.name: label.picture for label in source.labels}
    known = {images[one.name]: one.document.elements[0].label for one in hidden if one.document}
    first, second, third = (_entrant(site, f"Entrant {letter}") for letter in "ABC")
    honest = (
        (first, "Ring harmonics", _nearest(models, _harmonics), True),
        (first, "Ring profile", _nearest(models, _rings), False),
        (second, "Upright grid", _nearest(models, _grid), False),
    )
    every = {row.name: source.bare(row) for row in (*rows["training"], *rows["test"])}
    demo_results.keep(
        lead.workspace.location,
        {
            method: _result({name: recognise(image) for name, image in every.items()})
            for _, method, recognise, _ in honest
        },
    )
    for entrant, method, recognise, also_online in (
        *honest,
        (third, "Memorised answers", lambda image: known.get(image, next(iter(models))), True),
    ):
        about = About(method, public=True)
        results = _result({name: recognise(image) for name, image in images.items()})
        entering.submit(site, entrant, task, task.current, about, "results.xml", results)
        if also_online:
            entry_id, _ = online.start(site, entrant, task, task.current, about)
            while item := online.next_item(site, entrant, entry_id):
                answer = _result({item.name: recognise(item.data)})
                online.answer(site, entrant, entry_id, item.number, ".xml", answer)
    Scorer(site, apart=False).catch_up()
    _stage_posts(lead, site, task, second)


def _stage_posts(lead: Actor, site: Site, task: Task, entrant: Entrant) -> None:
    today = site.now().date()
    text = "One entry has memorised the answers. The online leaderboard shows what becomes of it."
    posts.publish(lead, "news", Content(title="The symbol task is open", text=text))
    month = Content(title="A month of symbols", opens=today, closes=today + timedelta(days=30))
    posts.publish(lead, "challenge", month, task)
    paper = Content(
        title="A Benchmark System for Indian Language Text Recognition",
        authors="Krishna Tulsyan; Nimisha Srivastava; Ajoy Mondal; C. V. Jawahar",
        year=2020,
        venue="International Workshop on Document Analysis Systems",
    )
    posts.publish(lead, "paper", paper)
    wish = Content(title="A rate for each symbol", text="Rare symbols hardly count in the pooled rate.")
    posts.propose(site, entrant, "metric", wish, task)


def _entrant(site: Site, name: str) -> Entrant:
    """Without a password, so that nobody can log in as them if the demo is served."""
    with site.store.writing() as tx:
        made = entrants.by_id(tx, entrants.add(tx, name, "", "", site.now()))
    assert made
    return made


def _result(labels: Mapping[str, str]) -> bytes:
    rows = "".join(
        f"<imageresult><imagename>{name}</imagename><symbol><symbolname>{escape(label)}</symbolname></symbol>"
        "</imageresult>"
        for name, label in labels.items()
    )
    return f"<testresult>{rows}</testresult>".encode()


def _nearest(models: Mapping[str, bytes], features: Features) -> Recogniser:
    known = {label: features(_ink(picture)) for label, picture in models.items()}

    def recognise(image: bytes) -> str:
        found = features(_ink(image))
        return min(known, key=lambda label: float(np.abs(known[label] - found).sum()))

    return recognise


def _ink(data: bytes) -> NDArray[np.complex128]:
    """The inked points around their centre, in units of their spread. Reducing drops the specks."""
    image = Image.open(io.BytesIO(data)).convert("L")
    y, x = np.nonzero(np.asarray(image.reduce(max(max(image.size) // 128, 1))) < 150)
    points = x + 1j * y - (x + 1j * y).mean()
    return np.asarray(points / points.std())


def _rings(points: NDArray[np.complex128], turns: int = 0) -> NDArray[np.float64]:
    """How the ink spreads over rings. No turn of the symbol changes that."""
    nearness = np.exp(-(((np.abs(points) - np.linspace(0, 2, 9)[:, None]) / 0.2) ** 2))
    return np.asarray(np.abs(nearness @ np.exp(1j * turns * np.angle(points))) / len(points))


def _harmonics(points: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.concatenate([_rings(points, turns) for turns in range(7)])


def _grid(points: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.asarray(np.histogram2d(points.real, points.imag, 6, [[-2, 2], [-2, 2]])[0] / len(points))
