import os
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from annotators.core.errors import Cancelled, InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Progress, Report
from annotators.core.samples import Collection
from review.benchmark import running, scoring, truths
from review.benchmark.running import Recogniser
from review.datasets.files import write_collection
from tests.benchmarking.systems import PYTHON, asked, examples, grec_result
from tests.formats.making import picture
from tests.workflow.team import bare, drawing

# It tells the images apart by their last bytes, which the test passes to it.
MOODY = """
import os, sys
answer, *moods, source, out = sys.argv[1:]
assert "TRUTHMARK_DB" not in os.environ and os.listdir(os.path.dirname(source)) == ["input.png"]
mood = moods.index(open(source, "rb").read()[-20:].hex())
if mood != 2:
    open(out, "w").write(answer)
if mood == 1:
    sys.exit("out of $HOME; luck")
"""
STUBBORN = """
import os, sys, time
if not os.fork():
    os.setsid()
    open(sys.argv[1], "w").write(str(os.getpid()))
time.sleep(60)
"""


class AfterTheFirst(Progress):
    def step(self):
        self.cancel()
        super().step()


def is_running(pid):
    try:
        os.kill(pid, 0)
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text() if sys.platform == "linux" else True
    except OSError:
        return False


def test_one_crash_costs_one_item(run, in_team, team):
    for name in ("p1", "p2", "p10"):
        team.validate(name, drawing(1))
    moods = [picture(shade=shade)[-20:].hex() for shade in range(3)]
    command = (*PYTHON, MOODY, grec_result("any", {"any.png": "door"}), *moods)
    done = run("run plans out --protocol grec --jobs 2 --json --", *command, status=1).json
    calls = done["runs"]["plans"]
    assert [one["outcome"] for one in calls] == ["done", "crashed", "no-output"]
    assert calls[1]["message"].endswith("exit status 1. Its last words: out of $HOME; luck")
    assert sorted(file.name for file in Path("out").iterdir()) == ["p1.xml", "truthmark-run.json"]
    (system,) = run("compare plans out --protocol grec --json").json["systems"]
    assert (system["summary"]["correct"], system["missing"]) == (1, ["p2", "p10"])
    assert system["seconds_per_item"] == pytest.approx(done["seconds"] / 3)
    assert done["seconds"] > 0
    run("export plans truth --format grec")
    assert run("score truth out --protocol grec --json").json["summary"] == system["summary"]
    assert "finished run" in run("run plans out --protocol grec --", *command, status=1).err
    assert "no such program" in run("run plans other --protocol grec -- ./absent", status=1).err
    assert not Path("other").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_cancelling_and_the_time_limit_end_the_whole_tree_and_a_stopped_run_goes_on(tmp_path):
    samples = [replace(bare("a.png"), document=drawing())]
    truth, report, note = truths.of_samples(samples, *asked("grec")), Report(), tmp_path / "child"
    recogniser = Recogniser((*PYTHON, STUBBORN, str(note)), 30)

    def cancel():
        while not (note.exists() and note.read_text()):
            time.sleep(0.005)
        report.progress.cancel()

    threading.Thread(target=cancel, daemon=True).start()
    with pytest.raises(Cancelled):
        running.run(truth, recogniser, tmp_path / "out", report)
    deadline = time.monotonic() + 20
    while is_running(int(note.read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    with pytest.raises(InputError, match="another command, time limit"):
        running.run(truth, hasty := replace(recogniser, time_limit=0.1), tmp_path / "out", Report())
    (call,) = running.run(truth, hasty, tmp_path / "hasty", Report()).calls
    assert (call.outcome, call.seconds) == ("timed-out", 0.1)


def test_ink_comes_without_its_truth_and_what_was_done_is_not_done_again(tmp_path):
    ink = examples("crohme")
    write_collection(Collection("ink", ink.samples), tmp_path / "set.zip", "inkml", WriteOptions(), Report())
    truth = truths.with_sources(truths.in_files(tmp_path / "set.zip", *asked("crohme")), Report())
    assert all(b'type="truth"' in one.source.load() for one in truth.samples.values())
    copying = "import sys; open(sys.argv[1][3:], 'wb').write(open(sys.argv[2], 'rb').read())"
    recogniser, out = Recogniser((*PYTHON, copying, "to={output}"), suffix="inkml"), tmp_path / "out"
    with pytest.raises(Cancelled):
        running.run(truth, recogniser, out, Report(AfterTheFirst()))
    first = min(out.glob("*.inkml"))
    first.write_bytes(first.read_bytes() + b"<!-- kept -->")
    assert running.run(truth, recogniser, out, Report()).complete
    given = [file.read_bytes() for file in sorted(out.glob("*.inkml"))]
    assert [b"kept" in data for data in given] == [True, False, False]
    assert all(b"<trace " in data and b"truth" not in data and b"traceGroup" not in data for data in given)
    assert scoring.score_against(truth, out, Report()).summary["expression_rate"] == 0


def test_a_typed_command_is_split_at_spaces_outside_quotes():
    words = (r"C:\Program Files\python.exe", r"my\it's.py", 'say "#;"', "{input}")
    assert running.split_command(running.join_command(words)) == words
    with pytest.raises(InputError, match="not closed"):
        running.split_command('a "b')
