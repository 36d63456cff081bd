"""Nothing that a program could rely on goes or changes."""

from tests.released import answers, record, surface


def test_the_package_commands_json_and_routes_are_as_recorded(server):
    today, recorded = record.today(server), record.recorded()
    gone, new = ("\n".join(sorted(lines)) for lines in (recorded - today, today - recorded))
    assert not gone, (
        f"Programs rely on these, which are gone or changed. Bring them back:\n{gone}\n\nNew:\n{new}"
    )
    assert not new, f"Record these with `.venv/bin/python -m tests.released.record`:\n{new}"


def test_every_command_is_asked_for_its_json():
    asked = {
        answers.command_in(line) for line in (*answers.LINES, *(line for _, line in answers.SERVER_LINES))
    }
    unasked = {words for words, _ in surface.commands()} - asked
    assert not unasked, "Give each new command a line in tests/released/answers.py."
