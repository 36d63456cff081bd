import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from review.workflow.workspace import Workspace
from storage.errors import ConnectError
from tests.workflow.team import faults_in


def test_the_printed_addresses_work_until_it_is_stopped():
    command = [sys.executable, "-m", "scripts.team_server"]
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
