"""Systems' results against the open dataset, one of its releases, or truth in files."""

from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtGui import QShowEvent

from annotators.canvas.parts import frame, label, row
from annotators.core.errors import InputError
from annotators.core.report import Report
from app.desktop.benchmarks.items import ShowItem
from app.desktop.benchmarks.tab import Runner, ScoringTab, short_title
from app.desktop.desk import Desk
from app.desktop.forms import choice
from app.desktop.path_fields import ask_file, ask_folder, typed_path
from app.desktop.settings import Settings
from app.desktop.widgets import button
from review.benchmark import comparing, running, truths
from review.benchmark.comparing import Results
from review.benchmark.truths import Truth
from review.datasets import demo_results, releases
from review.datasets.releases import Release
from review.datasets.splits import SPLITS

# A release is listed by its id.
_NOW: Final = "now"
_UNVALIDATED: Final = "unvalidated"
_FILES: Final = "files"
_INVITATION: Final = (
    "Add the results of one or more systems, in any format that Truthmark reads, or run a recogniser on "
    "the items. You get their figures with intervals, and each error drawn over the truth."
)


class ResultsTab(ScoringTab):
    def __init__(self, desk: Desk, settings: Settings, show_item: ShowItem) -> None:
        super().__init__(desk, settings, show_item, "Systems")
        self._releases: dict[int, Release] = {}
        self._place: tuple[int, int] | None = None
        self.truth = choice()
        self.split = choice(("All items", None), *((f"The {split} split", split) for split in SPLITS))
        self.truth.setAccessibleName("Truth")
        self.split.setAccessibleName("Split")
        self.path.setAccessibleName("The truth's files")
        self.path.setPlaceholderText("A folder, a zip or one file")
        folder = button(
            "", partial(ask_folder, self.path), icon="folder-outline", about="Choose the truth's folder"
        )
        file = button(
            "", partial(ask_file, self.path), icon="file-outline", about="Choose the truth's file or zip"
        )
        self._files = frame(row(self.path, folder, file, spacing=4))
        self.lay_out(label("Truth", "section"), self.truth, self.split, self._files)
        self.truth.activated.connect(self._follow_truth)
        self.split.activated.connect(self.score)
        self.path.textChanged.connect(self.score_soon)
        desk.moved.connect(self._follow_desk)

    @property
    def key(self) -> str:
        in_files = self.truth.currentData() == _FILES
        return _FILES if in_files else f"{self.desk.place.path}#{self.desk.place.dataset_id}"

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_desk()

    def start_scoring(self) -> None:
        results = self.results
        if not results:
            offers = [("Add results…", self.systems.ask_folder), ("Run a recogniser…", self.ask_run)]
            if demo_results.kept(self.desk.workspace.location):
                offers.insert(0, ("See the demo’s systems", self.show_demo))
            self.invite("scoreboard-outline", "How good is your system?", _INVITATION, offers)
            return
        _, load = self._source()
        self.compare(lambda report: comparing.compare(load(report), results, report))

    def runner(self) -> tuple[str, Runner]:
        title, load = self._source()
        return title, lambda recogniser, out, report: [running.run(load(report), recogniser, out, report)]

    def _source(self) -> tuple[str, Callable[[Report], Truth]]:
        about, dataset, kind = self.chosen, self.desk.dataset, self.truth.currentData()
        if kind == _FILES or dataset is None:
            if (path := typed_path(self.path)) is None:
                raise InputError("Choose the truth's files.")
            return short_title(str(path)), lambda r: truths.with_sources(truths.in_files(path, *about, r), r)
        workspace, part = (
            self.desk.workspace,
            {"split": self.split.currentData(), "member_id": self.desk.place.member_id},
        )
        if release := self._releases.get(kind):
            return f"{dataset.name} {release.name}", partial(
                truths.of_release, workspace, release, *about, **part
            )
        more = kind == _UNVALIDATED
        return dataset.name, partial(
            truths.of_dataset, workspace, dataset.id, *about, include_unvalidated=more, **part
        )

    def show_demo(self) -> None:
        desk = self.desk
        for dataset in (one for one in desk.overview.datasets if one.name == demo_results.DATASET):
            desk.open_dataset(dataset.id)
            self.truth.setCurrentIndex(0)
            self._follow_truth()
            self.systems.fill([Results(one.stem, one) for one in demo_results.kept(desk.workspace.location)])
            self.score()

    def _follow_desk(self) -> None:
        desk, place = self.desk, (self.desk.place.member_id, self.desk.place.dataset_id)
        if not self.isVisible():
            return
        if place != self._place:
            self._place, self._releases = place, {}
            self.truth.clear()
            if desk.dataset:
                self.truth.addItem("The dataset as it is now", _NOW)
                self.truth.addItem("With its unvalidated work too", _UNVALIDATED)
            self.truth.addItem("Files on this computer", _FILES)
            self.split.setCurrentIndex(0)
            self._follow_truth(anew=True)
        if desk.dataset:
            desk.lister.run(
                partial(releases.all_of, desk.workspace, desk.dataset), partial(self._offer, place)
            )

    def _offer(self, place: tuple[int, int], found: list[Release]) -> None:
        for release in found if place == self._place else ():
            if release.id not in self._releases:
                self.truth.insertItem(2, "", release.id)
            self._releases[release.id] = release
            title = f"Release {release.name}" + " (withdrawn)" * bool(release.withdrawal)
            self.truth.setItemText(self.truth.findData(release.id), title)

    def _follow_truth(self, _: int = 0, *, anew: bool = False) -> None:
        in_files, dataset = self.truth.currentData() == _FILES, self.desk.dataset
        if anew or in_files == self._files.isHidden():
            self._files.setVisible(in_files)
            self.split.setVisible(not in_files)
            usual = truths.usual_protocol(dataset.domain, dataset.labels) if dataset else ""
            self.offer_protocols(None if in_files or not dataset else dataset.domain, self.recall() or usual)
        self.score()
