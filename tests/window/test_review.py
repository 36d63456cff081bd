from PySide6.QtCore import Qt, QUrl

from tests.window.scenes import stored, submit


def test_submit_jumps_to_each_finding_and_a_second_press_accepts_warnings(ui, team):
    ui.keys("3")
    for corner in (40, 200):
        ui.drag((corner, corner), (corner + 30, corner + 20))
        ui.keys("Return")
    ui.keys("Ctrl+Return")
    assert "has no text" in ui.notice
    assert ui.editor.selected == [ui.elements[0]]
    ui.keys("F8")
    assert ui.editor.selected == [ui.elements[1]]
    assert stored(team, "page-1.png").item.state == "open"
    ui.click("Submit anyway")
    assert stored(team, "page-1.png").item.state == "in-review"


def test_an_error_blocks_submission_however_often_it_is_pressed(ui, team):
    ui.keys("Ctrl+Return", "Ctrl+Return")
    assert "Nothing is drawn" in ui.notice
    assert stored(team, "page-1.png").item.head == 0


def test_the_queue_holds_only_what_the_member_may_judge(launch, team):
    submit(team, "page-1.png", "lead")
    submit(team, "page-2.png")
    ui = launch(team, "lead")
    ui.keys("Ctrl+2")
    assert (ui.name, ui.listed) == ("page-2.png", ["page-2.png"])
    ui.drag((100, 80), (200, 200))
    ui.keys("Del", "Right")
    assert ui.bounds == [(50, 50, 150, 120)]


def test_one_key_approves_and_moves_on_and_undo_takes_it_back(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "first")
    ui.keys("Return")
    assert (ui.name, stored(team, "page-1.png").item.approvals) == ("page-2.png", 1)
    ui.keys("Ctrl+Z")
    assert (ui.name, stored(team, "page-1.png").item.approvals) == ("page-1.png", 0)
    ui.tab("History")
    history = ui.page.inspector.history.toPlainText()
    assert history.index("Withdrew") < history.index("Approved") < history.index("Submitted revision 1")


def test_a_rejection_needs_a_reason_and_comes_first_for_its_designer(launch, team):
    submit(team, "page-10.png")
    ui = launch(team, "first")
    ui.keys("X", "Return")
    assert stored(team, "page-10.png").item.state == "in-review"
    ui.type("<b>Too</b> wide")
    ui.keys("Return")
    ui.click("designer")
    assert (ui.name, ui.banner) == ("page-10.png", "Returned by first: <b>Too</b> wide")
    assert ui.page.banner.text.textFormat() == Qt.TextFormat.PlainText


def test_a_verdict_on_a_revision_that_was_replaced_meanwhile_is_refused(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    submit(team, "page-1.png", bounds=(10.0, 10.0, 30.0, 30.0))
    ui.keys("Return")
    assert "has changed since you opened it" in ui.notice
    assert stored(team, "page-1.png").item.approvals == 0
    assert ui.bounds == [(10, 10, 30, 30)]


def test_submitted_work_is_locked_and_a_change_cancels_its_approvals(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    ui.keys("Return")
    ui.click("designer")
    ui.click_row(ui.page.items.rows, 0)
    ui.drag((200, 200), (250, 250))
    assert len(ui.elements) == 1
    ui.click("Edit again")
    ui.drag((200, 200), (250, 250))
    ui.click("Submit")
    item = stored(team, "page-1.png").item
    assert (item.head, item.approvals) == (2, 0)


def test_validated_work_is_read_only_until_reopened(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    ui.keys("Return")
    ui.click("second")
    ui.keys("Return")
    ui.click("designer")
    ui.click_row(ui.page.items.rows, 0)
    assert (ui.banner, ui.bench.editable) == ("Validated by first and second. It is read-only.", False)
    ui.click("Reopen…")
    ui.type("New rule")
    ui.keys("Return")
    assert (ui.banner, ui.bench.editable) == ("Returned by designer: New rule", True)


def test_an_old_revision_can_be_looked_at(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-1.png", bounds=(10.0, 10.0, 30.0, 30.0))
    ui = launch(team, "first")
    ui.tab("History")
    ui.page.inspector.history.anchorClicked.emit(QUrl("revision:1"))
    ui.settle()
    assert ui.bounds == [(50, 50, 150, 120)]
    assert not ui.button("Approve").isEnabled()
    ui.click("Back to the current one")
    assert ui.bounds == [(10, 10, 30, 30)]


def test_pasted_work_brings_its_authors_unless_it_is_undone(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "lead")
    ui.keys(
        "A", "Ctrl+A", "Ctrl+C", "D", "Ctrl+V", "Ctrl+Return", "Ctrl+V", "Ctrl+Z", "Shift+N", "Ctrl+Return"
    )
    assert len(stored(team, "page-2.png").author_ids) == 2
    assert len(stored(team, "page-10.png").author_ids) == 1


def test_a_stuck_item_gets_out_by_a_lower_quorum_and_a_new_submission(launch, team):
    submit(team, "page-1.png", "lead")
    ui = launch(team, "lead")
    ui.click("Team")
    tabs = ui.shown_page
    ui.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(tabs.members)).center())
    ui.click("second is validator")
    assert "1 item stuck" in tabs.members.stuck.text()
    ui.click("Guideline and quorum…")
    ui.fill(ui.dialog.quorum, 1)
    ui.click("Save")
    ui.click("Show stuck items")
    ui.click("Submit again")
    ui.click("first")
    ui.keys("Return")
    assert stored(team, "page-1.png").item.state == "validated"


def test_everything_can_be_submitted_and_approved_at_once(ui, team):
    ui.drag((50, 50), (150, 120))
    ui.window.commands["submit_all"].trigger()
    ui.click("Submit all")
    ui.click("first")
    ui.window.commands["approve_all"].trigger()
    ui.click("Approve all")
    assert stored(team, "page-1.png").item.approvals == 1
    ui.window.commands["audit"].trigger()
    ui.settle()
    assert "every state agrees" in ui.window.view.strip.text.text()


def test_a_look_at_the_image_does_not_turn_a_half_typed_rejection_into_an_approval(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    ui.keys("X")
    ui.type("Too wide")
    assert not ui.button("Approve").isEnabled()
    ui.tap((300, 250))
    ui.keys("Return")
    assert stored(team, "page-1.png").return_reasons == [("first", "Too wide")]


def test_hidden_shapes_come_back_with_the_next_item_and_space_presses_nothing(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "first")
    ui.keys("T", "Return")
    assert ui.colour_at((100, 120)) != (200, 200, 200)
    ui.keys("Return", "Space")
    assert (ui.name, stored(team, "page-2.png").item.approvals) == (None, 1)
