import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from review.workflow.workspace import Workspace
from storage.errors import ConnectError
from tests.workflow.team import faults_in

WITH_THE_DEMO_AT_HAND = """
import runpy, shutil, sys
from review.datasets import demo

made = sys.argv.pop()
demo.create_demo = lambda path: shutil.copy(made, path)
runpy.run_module("scripts.team_server", run_name="__main__")
"""


def test_the_printed_addresses_work_until_it_is_stopped(first_demo):
    command = [sys.executable, "-c", WITH_THE_DEMO_AT_HAND, first_demo]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as script:
        try:
            printed = ""
            while "Ctrl+C" not in printed and (line := script.stdout.readline()):
                printed += line
            urls = re.findall(r"scripts/run (\S+)", printed)
            assert len(urls) == 4
            with Workspace.open(urls[-1]) as workspace:
                assert workspace.login == "Validator B"
                assert not faults_in(workspace)
        finally:
            script.send_signal(signal.SIGINT)
    assert script.returncode == 0
    with pytest.raises(ConnectError):
        Workspace.open(urls[0])
