"""The JSON that every command and every route of the portal's API gives, on a stored workspace."""

import contextlib
import io
import os
import shlex
import sys
from datetime import date
from pathlib import Path
from unittest.mock import patch

from app.portal.application import create_app
from app.portal.serving import Server, portal_of
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Site
from review.quality import figures
from scripts.local_server import OWNER
from tests.formats.making import folder
from tests.portal.contest import grec
from tests.released.storing import WORKSPACE, command, unpack
from tests.released.surface import commands, keys_in
from tests.workflow.fixtures import found_once
from tests.workflow.team import password_of

# Always the same one, so that the same keys appear.
STORED = Path(__file__).with_name("schema-0004")
_ANSWER = "import sys; open(sys.argv[-1], 'wb').write({!r})".format(grec({"a.png": "door"}))

# In this order. Those that only read come first.
LINES = f"""
status plans
status faxed
status missing
figures plans
item list plans
history plans returned
search plans --label door
next plans
blind list plans
comment list plans returned
releases plans
split list plans
tag list plans
tag list plans writer
filter list plans
guideline show plans
guideline versions plans
guideline diff plans
label list plans
label versions plans
label diff plans
news plans --keep --as designer
crew plans
questions
questions --answered
dataset list
member list
audit
formats
doctor
task list
task board symbols
task board symbols --mode online
task truth symbols truth
entrant list
post list
post list --proposed
export plans out --format coco
export boxes released --format xml --release v1
export-unannotated plans bare
export-revision plans p1 1 revision
verify released
verify out
inspect plans.zip
convert plans.zip converted --to voc
score boxes.zip boxes.zip --protocol coco
score words.zip words.zip --protocol robust-reading
score words.zip words.zip --protocol end-to-end
score words.zip words.zip --protocol text
score words.zip words.zip --protocol grec-localisation
score truth truth --protocol grec
score ink.zip ink.zip --protocol crohme
score symmetry.zip symmetry.zip --protocol reflection
score symmetry.zip symmetry.zip --protocol rotation
score symmetry.zip symmetry.zip --protocol lattice
score flowchart.zip flowchart.zip --protocol clef-ip
compare words a=words.zip b=words.zip --protocol text --item w0.png --resamples 100
generate --list-models
generate made --symbols 2 --per-test 1 --size 64 --workers 1
generate --dataset words --into blurred --noise 1
export words series/words --format xml
export blurred series/blurred --format xml
series words series --protocol robust-reading --resamples 100
run made/*.gt.xml ran --protocol grec -- {shlex.quote(sys.executable)} -S -E -c {shlex.quote(_ANSWER)}
backup again.backup
restore again.backup --db restored.truthmark
copy copied.truthmark
init --db new.truthmark
menu add
menu remove
member add late
member roles late validator
member deactivate late
member activate late
member enrol people.csv --out connections
member connection late --out .
import copy plans.zip --dry-run
import copy out
import plans guesses --model net --format coco
submit copy --all
recall copy p1
approve plans waiting --as second
reject plans served --reason Wrong. --as second
withdraw plans served --as second
reopen plans --all
reopen plans waiting --reason Again.
suspect words w0 --reason Again.
set-aside second --from 2000-01-01 --to 2999-01-01
assign plans open --nobody
item archive plans open
item restore plans open
blind abandon plans --member both
comment add plans returned --text Here. --element e0
comment reply plans returned 1 --text There.
comment resolve plans returned 1
comment reopen plans returned 1
relabel plans --label door --to pane
diff plans mended
restore-revision plans mended 1
answer plans parked --text No.
park plans open --question Why?
unpark plans open
tag set plans writer w2 p10
tag import plans tags.csv
filter save plans Second --tag writer=w2
filter delete plans Second
split set plans train open
split draw plans --seed 1
split import boxes released
release plans 2.0 --supersedes 1.1
withdraw-release plans 2.0 --reason Early.
guideline set plans rules.md
label add plans arch gate
label rename plans arch bow
label merge plans gate --into bow
label retire plans bow
label restore plans bow
dataset set plans --quorum 1
dataset archive copy
dataset restore copy
purge plans archived --yes
task add plans plans 1.0 --protocol grec
task set plans --title Plans
task add-release plans plans 1.1
task remove plans --yes
task hide 1
entrant link entrant late
entrant unlink entrant
entrant block entrant
entrant reset entrant
post add news Open --text Now.
post set 1 --title Rounds
post approve 2
post decline 3 --reply No.
post remove 1
serve --port 0
demo --no-window
""".strip().splitlines()
# With the login that gives each. Every password is the same.
SERVER_LINES = (
    ("lead", "member add recorded --password-stdin"),
    ("recorded", "member password --password-stdin"),
    ("lead", "member reset recorded --password-stdin"),
    ("lead", "member reset recorded --first-password"),
    ("lead", "member add handed --first-password"),
    (OWNER, "portal-login recorded_portal --password-stdin"),
)
# They are there for what a failure prints.
_FAILING = ("status missing", "verify out")


def command_in(line):
    return next(words for words, _ in commands() if f"{line} ".startswith(f"{words} "))


def of_commands():
    """Works in the current folder."""
    unpack(STORED, Path())
    texts = {"people.csv": "name,roles\nlisted,designer\n", "tags.csv": "item,writer\np1,w3\n"}
    folder(Path(), texts | {"rules.md": "Mark arches too."})
    guess = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 30, 40], "score": 0.5}
    image = {"id": 1, "file_name": "predicted.png", "width": 200, "height": 100}
    guesses = {"images": [image], "annotations": [guess], "categories": [{"id": 1, "name": "door"}]}
    folder(Path("guesses"), {"annotations.json": guesses})
    homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME"), str(Path.cwd()))
    # The forecast comes and goes with the day. No day before the last work counts as today.
    with (
        patch.dict(os.environ, homes),
        patch.object(figures, "_today", lambda: date(2000, 1, 1)),
        _without_long_work(),
    ):
        for line in LINES:
            if "*" in (pattern := [*line.split(), ""][1]):
                line = line.replace(pattern, next(Path().glob(pattern)).as_posix())
            status, value = command(line)
            assert (status != 0) == (line in _FAILING), (line, status, value)
            protocol = f" {line.split()[-1]}" if line.startswith("score") else ""
            yield from keys_in(value, f"json {command_in(line)}{protocol} $")


@contextlib.contextmanager
def _without_long_work():
    """The portal stops once it has spoken, and leaves this process as it was. Other tests build the demo."""
    run = Server.run
    with (
        patch.object(Server, "run", lambda server: server.stop() or run(server)),
        patch("signal.signal"),
        patch("logging.basicConfig"),
        patch("review.datasets.demo.create_demo", lambda _: Path(WORKSPACE)),
    ):
        yield


def of_server(server):
    found_once(server)
    server.new_database("surface", "team")
    for login, line in SERVER_LINES:
        url = (
            server.owner_url("surface")
            if login == OWNER
            else server.url("surface", login, password_of("lead"))
        )
        with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(password_of("lead").encode()))):
            status, value = command(f"{line} --db {url}")
        assert status == 0, (line, value)
        yield from keys_in(value, f"json {command_in(line)} $")


def of_portal():
    """Works in the current folder."""
    token = unpack(STORED, Path("portal"))["token"]
    with (
        contextlib.closing(Site.open(f"portal/{WORKSPACE}")) as site,
        portal_of(site, "Benchmarks", scorer=Scorer(site, apart=False)) as parts,
    ):
        app, found = create_app(parts), []
        for rule in app.url_map.iter_rules():
            found += (f"route {method} {rule.rule}" for method in rule.methods - {"HEAD", "OPTIONS"})

        def ask(method, path, **more):
            path = f"/api/v1/{path}"
            answer = app.test_client().open(
                path, method=method, headers={"Authorization": f"Bearer {token}"}, **more
            )
            rule, _ = app.url_map.bind("").match(path, method, return_rule=True)
            found.extend(keys_in(answer.json, f"json {method} {rule.rule} {answer.status_code} $"))
            return answer.json

        for path in (
            "tasks",
            "tasks/symbols/leaderboard",
            "tasks/missing/leaderboard",
            "entries/1",
            "entries/2",
        ):
            ask("GET", path)
        entry = ask("POST", "tasks/symbols/evaluations", data={"method": "Another"})["id"]
        item = ask("POST", f"evaluations/{entry}/next")
        ask("PUT", f"evaluations/{entry}/answers/{item['number']}", data=grec({item["name"]: "door"}))
        results = (io.BytesIO(grec({item["name"]: "door"})), "results.xml")
        ask("POST", "tasks/symbols/entries", data={"method": "Another", "results": results})
    return found
