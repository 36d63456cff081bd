"""What goes wrong between a member's computer and the server."""

import socket
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import closing

import pytest

from review.workflow import queue, revisions
from review.workflow.workspace import Workspace
from scripts.local_server import LocalServer
from storage.errors import ConnectError, Offline
from tests.workflow.team import Team, found_team, password_of


def failure(url):
    with pytest.raises(ConnectError) as caught:
        Workspace.open(url)
    assert "p%40ss" not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_each_mistake_has_its_own_kind(server, database, location, sql):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        wrong_port = location.replace(f":{server.port}/", f":{unanswered.getsockname()[1]}/")
        assert (failure(wrong_port).kind, isinstance(failure(wrong_port), Offline)) == ("host", True)
    assert failure(f"{location}?sslmode=sometimes").kind == failure(f"{location}?no=such").kind == "host"
    assert failure(location.replace("p%40ss", "p%40ss2")).kind == "password"
    assert failure(f"{location}?sslmode=require").kind == "certificate"
    assert failure(f"{location}_certificate").kind == "database"
    assert failure(location.replace(database, "postgres")).kind == "database"
    for version, words in (("9999", "newer Truthmark"), ("0000", "Its owner upgrades it")):
        sql().execute("UPDATE alembic_version SET version_num = %s", [version])
        assert (failure(location).kind, words in str(failure(location))) == ("schema", True)


def test_a_silent_host_is_given_up_in_time():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        silent.listen()
        started = time.monotonic()
        assert failure(f"postgresql://lead@127.0.0.1:{silent.getsockname()[1]}/plans").kind == "host"
        assert time.monotonic() - started < 8


def test_a_file_workspace_loads_neither_driver_nor_keyring(tmp_path):
    program = f"""import sys, app.cli.program
from review.workflow.workspace import Workspace
Workspace.create({str(tmp_path / "file")!r}, "lead").close()
sys.exit(any(name in sys.modules for name in ("psycopg", "keyring")))"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def certificate(server, name):
    certificate, key = server.folder / f"{name}.crt", server.folder / f"{name}.key"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=127.0.0.1"
    command = ["openssl", *options.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    server.give(key)
    return certificate, key


@pytest.fixture(scope="module")
def own_server():
    """With TLS, and free to be stopped."""
    with tempfile.TemporaryDirectory(prefix="truthmark-") as folder:
        server = LocalServer(folder)
        files = map(str, certificate(server, "server"))
        server.settings = dict(zip(("ssl", "ssl_cert_file", "ssl_key_file"), ("on", *files), strict=True))
        server.start()
        found_team(server.new_database("team"))
        yield server
        server.stop(immediately=True)


def test_tls_options_pass_through(own_server):
    url = f"{own_server.url('team', 'lead', password_of('lead'))}?sslmode=verify-full&sslrootcert="
    with Workspace.open(f"{url}{own_server.folder / 'server.crt'}") as workspace:
        assert "sslmode=verify-full" in workspace.location
        with workspace.store.reading() as tx:
            assert tx.exec_driver_sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").scalar()
    for root in (certificate(own_server, "another")[0], own_server.folder / "missing.crt"):
        assert failure(f"{url}{root}").kind == "certificate"


@pytest.mark.parametrize("end", [LocalServer.stop, LocalServer.kill])
def test_an_outage_is_offline_and_afterwards_work_goes_on(own_server, end, caplog):
    with closing(Team(Workspace.open(own_server.url("team", "lead", password_of("lead"))))) as team:
        item, work = team.item(), team.work()
        # Each of these has a connection that lies idle through the outage.
        reader, writer, poller, viewer = team.first, team.designer, team.second, team.both
        with pytest.raises(Offline), team.contributor.reading() as tx:
            team.contributor.member(end(own_server) or tx)
        for call in (
            lambda: team.workspace.source_bytes(item.source),
            lambda: queue.change_token(team.workspace),
            lambda: revisions.submit(team.lead, work),
            lambda: queue.skip(team.lead, item),
        ):
            with pytest.raises(Offline):
                call()
        own_server.start()
        assert team.view(reader).item == item
        assert queue.change_token(poller.workspace)
        assert viewer.workspace.source_bytes(item.source)
        queue.skip(writer, item)
        revisions.submit(writer, work)
        assert (team.item().head, team.faults(), caplog.records) == (item.head + 1, [], [])
