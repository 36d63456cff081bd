"""Importing: again, in conflict, in part, and with authors."""

import pytest

from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Sample, VerdictNote
from review.datasets import import_checking, import_loading
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, import_collection, run_import
from review.workflow import datasets, drafts, items, revisions, timeline, verdicts
from storage import blobs
from tests.formats.making import (
    FOREIGN,
    box,
    folder,
    one_box_set,
    pages,
    picture,
    sample,
    voc_file,
    voc_object,
)
from tests.workflow.team import bare, drawing, refused


def drawn(boxes=1, name="new.png", **more):
    return sample(name, document=drawing(boxes), **more)


def run(team, path, **request):
    report = Report()
    return run_import(team.lead, ImportRequest("plans", **request), ReadRequest(path), report), report


def stored_files(team):
    with team.lead.reading() as tx:
        return len(blobs.all_digests(tx))


@pytest.mark.parametrize("key", FOREIGN)
def test_importing_again_adds_only_what_is_new(team, tmp_path, key):
    source = folder(tmp_path / key, one_box_set(key, "stair"))
    result, _ = run(team, source)
    assert (result.format, result.fates, result.new_labels) == (key, {"added": 1}, ["stair"])
    team.submit(name="a")
    result, report = run(team, folder(source, {"b.png": picture(shade=9)}))
    assert (result.fates, report.failed) == ({"unchanged": 1, "added": 1}, False)
    assert team.item("a").head == 2


def test_the_order_of_findings_does_not_depend_on_where_batches_end(team, tmp_path, monkeypatch):
    unnamed, outside = voc_object(""), voc_object(edges=(900, 900, 950, 950))
    files = {f"{at}.xml": voc_file([outside, unnamed, outside][at % 3], image=f"{at}.png") for at in range(6)}
    source = folder(tmp_path / "set", files | {f"{at}.png": picture() for at in range(5)})

    def findings(dataset):
        run_import(team.lead, ImportRequest(dataset, submit=True), ReadRequest(source), report := Report())
        return report.findings

    together = findings("together")
    monkeypatch.setattr(import_loading, "_BATCH_ITEMS", 1)
    assert findings("singly") == together
    assert [one.where.partition(":")[0] for one in together if one.severity == "error"] == [
        *("1.xml", "4.xml", "5.xml"),
        *("0.png", "2.png", "3.png"),
    ]


def test_equal_images_are_stored_once_byte_for_byte(team):
    before = stored_files(team)
    team.bring(bare("x.png", 77), bare("y.png", 77))
    team.bring(bare("x.png", 77), dataset="other")
    assert stored_files(team) == before + 1
    assert team.workspace.source_bytes(team.item("y").source) == picture(shade=77)


def test_annotations_join_a_known_image_even_without_it(team):
    result, errors = team.bring(Sample("p1.png", 200, 100, drawing(), None), actor=team.designer)
    assert (result.fates, errors, team.view().document) == ({"annotated": 1}, [], drawing())


def test_annotations_for_an_image_of_another_size_do_not_join_it(team):
    result, (error,) = team.bring(Sample("p1.png", 400, 200, drawing(), None))
    assert (result.fates, team.item().head) == ({"conflict": 1}, 0)
    assert "400 × 200" in error


def test_missing_images_and_repeated_names_are_errors(team):
    result, errors = team.bring(
        Sample("gone.png", 200, 100, drawing(), None), bare("é.png"), bare("e\u0301.png")
    )
    assert (result.fates, len(errors)) == ({"skipped": 2, "added": 1}, 2)


@pytest.mark.parametrize(
    ("other", "words"), [(bare("new.png", 5), "another image"), (drawn(2), "other annotations")]
)
def test_a_known_name_with_other_content_is_listed_and_changes_nothing(team, other, words):
    team.bring(drawn())
    before = team.item("new")
    result, (error,) = team.bring(other, bare("more.png"))
    assert (result.fates, team.item("new")) == ({"conflict": 1, "added": 1}, before)
    assert error.startswith(f"new.png: The dataset has this name with {words}")


def test_into_puts_what_is_not_there_under_a_folder(team):
    arriving = (bare("p1.png", 0), bare("p2.png", 99))
    assert team.bring(*arriving, into="batch\\2/")[0].fates == {"unchanged": 1, "added": 1}
    assert team.item("batch/2/p2.png").source != team.item("p2.png").source
    assert team.bring(*arriving, into="batch/2")[0].fates == {"unchanged": 2}
    with pytest.raises(InputError, match="plain relative name"):
        team.bring(*arriving, into="../up")


@pytest.mark.parametrize(("submit", "state"), [(False, "open"), (True, "in-review")])
def test_replacing_validated_annotations_voids_the_approvals_on_record(team, submit, state):
    team.bring(drawn(), submit=True)
    team.approve(team.item("new"))
    assert team.bring(drawn(2), replace=True, submit=submit)[0].fates == {"replaced": 1}
    view = team.view(name="new")
    assert (view.item.state, view.item.approvals, view.document) == (state, 0, drawing(2))
    assert (len(view.history.reopenings), team.faults()) == (1, [])


def test_replacing_an_image_returns_its_work_and_warns_of_drafts(team):
    team.validate("p1")
    drafts.save(team.designer, team.work(name="p2"))
    report = Report()
    replacements = (bare(name, 99) for name in ("p1.png", "p2.png", "p10.png"))
    team.bring(*replacements, actor=team.contributor, replace=True, report=report)
    assert (team.item().state, team.faults()) == ("returned", [])
    assert [finding.where for finding in report.findings] == ["p1.png, p2.png"]
    assert "new-source" in [entry.kind for entry in timeline.history_of(team.workspace, team.item())]


def test_an_archived_item_is_not_replaced(team):
    items.set_archived(team.lead, [team.item()], True)
    assert "archived" in team.bring(bare("p1.png", 99), replace=True)[1][0]


def test_submit_can_follow_an_earlier_import_and_acts_once(team):
    assert [team.bring(drawn(), submit=flag)[0].submitted for flag in (False, True, True)] == [0, 1, 0]
    assert (team.item("new").state, team.item("new").head) == ("in-review", 2)


def test_what_was_read_only_in_part_is_imported_but_not_submitted(team, tmp_path):
    damaged = voc_file(voc_object(), voc_object(edges=("x", 1, 2, 3)))
    result, report = run(team, folder(tmp_path, {"a.xml": damaged, "a.png": picture()}), submit=True)
    assert (result.elements, result.submitted, report.failed) == (1, 0, True)
    assert "Only part" in timeline.history_of(team.workspace, team.item("a"))[0].detail


def test_what_fails_the_checks_is_imported_but_not_submitted(team):
    result, (error,) = team.bring(sample("new.png", document=drawing(label="")), submit=True)
    assert (result.submitted, team.item("new").head) == (0, 1)
    assert "no label" in error


def test_each_page_is_an_item_and_the_file_is_stored_once(team, tmp_path):
    before = stored_files(team)
    run(team, folder(tmp_path, {"scan.tif": pages((30, 20), (40, 50))}))
    second = team.item("scan.tif#2")
    assert (second.page, second.width, second.height, stored_files(team)) == (2, 40, 50, before + 1)


def test_a_cancelled_import_keeps_whole_items_and_can_be_finished(team):
    report, arriving = Report(), [drawn(2, f"new{at}.png") for at in range(4)]

    def cancelling():
        yield from arriving[:2]
        report.progress.cancel()
        yield from arriving[2:]

    with pytest.raises(Cancelled):
        import_collection(team.lead, ImportRequest("plans"), Collection("boxes", cancelling()), report)
    assert team.view(name="new0").document == drawing(2)
    result, errors = team.bring(*arriving)
    assert result.fates["added"] >= 2
    assert (result.fates["added"] + result.fates["unchanged"], errors, team.faults()) == (4, [], [])


def test_a_preview_counts_the_same_and_writes_nothing(team):
    arriving = (bare("p1.png", 0), bare("p2.png", 99), sample("new.png", document=drawing(2, "stair")))
    before = team.dataset
    foreseen = team.bring(*arriving, preview=True)
    team.bring(*arriving, dataset="other", preview=True)
    assert datasets.all_datasets(team.workspace) == [before]
    done = team.bring(*arriving)
    done[0].dataset_id = None
    assert foreseen == done
    with pytest.raises(InputError, match="needs a name"):
        team.bring(*arriving, dataset=" ", preview=True)


def test_images_need_a_contributor_and_annotations_a_designer(team):
    with refused("not-contributor"):
        team.bring(bare("new.png"), actor=team.designer)
    with refused("not-designer"):
        team.bring(drawn(), actor=team.contributor, dataset="other")
    assert datasets.find(team.workspace, "other") is None


class TestAuthorsNamedInXml:
    approvals = tuple(VerdictNote(name, "approve", 1, "2026-01-01T00:00:00Z") for name in ("first", "second"))
    named = drawn(provenance=Provenance("validated", 1, 2, ("BOTH", "newcomer"), approvals))

    def test_they_cannot_judge_and_imported_verdicts_are_only_notes(self, team):
        team.bring(self.named, submit=True)
        item = team.item("new")
        assert (item.state, item.approvals) == ("in-review", 0)
        assert "not counted: approve by first" in timeline.history_of(team.workspace, item)[0].detail
        with refused("own-work"):
            verdicts.approve(team.both, item)

    def test_nor_can_one_who_is_enrolled_later(self, team):
        team.bring(self.named, submit=True)
        newcomer = team.enrol("Newcomer", ["validator"])
        with refused("own-work"):
            verdicts.approve(newcomer, team.item("new"))
        assert team.faults() == []

    def test_they_count_when_the_same_work_came_first_without_names(self, team):
        team.bring(drawn(), submit=True)
        assert team.bring(self.named)[0].fates == {"unchanged": 1}
        with refused("own-work"):
            verdicts.approve(team.both, team.item("new"))

    def test_it_is_an_error_if_one_has_judged_it_already(self, team):
        team.bring(drawn(), submit=True)
        verdicts.approve(team.both, team.item("new"))
        (error,) = team.bring(self.named)[1]
        assert "names BOTH as an author" in error


def test_checks_made_ahead_of_time_give_what_the_writer_would_find(team, monkeypatch):
    def page(number):
        # The boxes lie on each other, and page 3 brings a label.
        boxes = [box(id=f"b{at}", label="late" if number == 3 else "door") for at in range(20 + number)]
        return sample(f"{number}.png", *boxes)

    def imported(name):
        report, pages = Report(), [page(number) for number in range(7)]
        import_collection(team.lead, ImportRequest(name, submit=True), Collection("boxes", pages), report)
        return report.findings

    late, check = [], revisions.check
    monkeypatch.setattr(import_loading, "_BATCH_ITEMS", 1)
    monkeypatch.setattr(revisions, "check", lambda *given: late.append(given[1].name) or check(*given))
    ahead = imported("ahead")
    assert late == ["0.png", "1.png", "3.png", "4.png"]
    monkeypatch.setattr(import_checking, "_DENSE_ELEMENTS", 100)
    assert ahead == imported("plain") != []


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_label_with_split_accents_is_the_label_that_was_typed(team):
    datasets.add_label(team.lead, team.dataset.id, "T\u00fcr")
    split = [
        sample(f"{at}.png", document=drawing(1, label)) for at, label in enumerate(("Tu\u0308r", "e\u0301"))
    ]
    assert team.bring(*split)[1] == []
    assert [label.name for label in team.dataset.labels] == ["door", "window", "T\u00fcr", "\u00e9"]
    assert team.view(name="0").document == drawing(1, "T\u00fcr")
    assert team.bring(*split)[0].fates == {"unchanged": 2}
