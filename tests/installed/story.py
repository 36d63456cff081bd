"""What scripts/check_install.py does with an installation: run by its Python, in an empty folder."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SCRIPTS, PACKAGES = Path(sysconfig.get_path("scripts")), Path(sysconfig.get_path("purelib"))
VOC = """<annotation><filename>{name}.png</filename><size><width>400</width><height>300</height></size>
<object><name>door</name><bndbox><xmin>0</xmin><ymin>30</ymin><xmax>80</xmax><ymax>70</ymax></bndbox></object>
</annotation>"""


def truthmark(line, status=0):
    done = subprocess.run([SCRIPTS / "truthmark", *line.split(), "--json"], capture_output=True, text=True)
    assert done.returncode == status, f"truthmark {line}\n{done.stdout}{done.stderr}"
    return json.loads(done.stdout)


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            if os.name == "nt":
                # The script there is a launcher, and the program its child.
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
            process.terminate()


@contextmanager
def window(location, member):
    from PySide6.QtWidgets import QApplication

    QApplication.instance() or QApplication(["truthmark"])
    ui = runpy.run_path(str(CHECKOUT / "tests/window/driver.py"))["Driver"](location, member)
    yield ui
    ui.close()
    ours = (sys.modules[name].__file__ for name in ("annotators", "app", "resources", "review", "storage"))
    assert all(Path(file).is_relative_to(PACKAGES) for file in ours)


def main_job():
    from PIL import Image

    Path("voc").mkdir()
    for name, shade in (("imported", 200), ("drawn", 220)):
        Image.new("L", (400, 300), shade).save(f"voc/{name}.png")
    Path("voc/imported.xml").write_text(VOC.format(name="imported"))
    team = "--db team.truthmark --as"
    truthmark(f"init {team} lead")
    truthmark(f"member add checker --roles validator {team} lead")
    assert truthmark(f"import plans voc --quorum 1 --submit {team} lead")["submitted"] == 1
    with window("team.truthmark", "lead") as ui:
        ui.until(lambda: ui.name == "drawn.png" and ui.bench.seen)
        ui.drag((40, 40), (140, 90))
        ui.click("Submit")
    truthmark(f"approve plans --all {team} lead", status=3)
    assert len(truthmark(f"approve plans --all {team} checker")["done"]) == 2
    truthmark(f"export plans out --format coco {team} lead")
    boxes = [one["bbox"] for one in json.loads(Path("out/annotations.json").read_bytes())["annotations"]]
    assert sorted(boxes) == [[0, 30, 80, 40], [40, 40, 100, 50]], boxes


def demo():
    """It draws on the symbol library, and on every domain."""
    settings = Path("home/settings.json")
    with running(SCRIPTS / "truthmark", "demo", "demo.truthmark") as process:
        deadline = time.monotonic() + 600
        # The window remembers a workspace once it shows it.
        while not (settings.exists() and b"demo.truthmark" in settings.read_bytes()):
            assert process.poll() is None, "The demo ended."
            assert time.monotonic() < deadline, "The demo's window never opened."
            time.sleep(0.1)
    import truthmark as package

    with package.open("demo.truthmark") as workspace:
        shown = {dataset.domain for dataset in workspace.datasets if dataset.counts()["validated"]}
    assert shown == {one.parent.name for one in CHECKOUT.glob("annotators/domains/*/__init__.py")}, shown


def portal():
    with running(
        SCRIPTS / "truthmark", "serve", "--db", "demo.truthmark", "--port", "0", "--json"
    ) as process:
        served = json.loads(process.stdout.readline())
        get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        page = get(served["url"], timeout=60).read().decode()
        assert served["tasks"][0] in page
        (style,) = re.findall(r'href="/([^"]+\.css[^"]*)"', page)
        assert get(served["url"] + style, timeout=60).read()


def menu():
    entry = Path(truthmark("menu add")["entry"])
    assert entry.resolve().is_relative_to(Path.cwd().resolve())
    if entry.suffix == ".desktop":
        assert f'Exec="{(SCRIPTS / "truthmark-window").resolve()}" %f' in entry.read_text()
    assert truthmark("menu remove")["removed"]
    assert not entry.exists()


def added_domain():
    """In a process of its own, after the example's folder was copied as docs/adding-a-domain.md says."""
    from annotators.core.report import Report
    from annotators.domains import domain_named
    from review.datasets.importing import ImportRequest, import_collection
    from review.workflow.workspace import Workspace

    with Workspace.create("rulers.truthmark", "lead") as workspace:
        examples = domain_named("rulers").examples(1)
        import_collection(workspace.acting_as("lead"), ImportRequest("rods"), examples, Report())
    with window("rulers.truthmark", "lead") as ui:
        ui.until(lambda: ui.bench.seen)
        ui.keys("R")
        ui.drag((20, 10), (120, 14))
        ui.keys("Shift+L")
        ruler = ui.elements[-1]
        assert [round(value) for value in (*ruler.start, *ruler.end)] == [20, 10, 120, 10], ruler


def main(with_portal):
    here = str(Path.cwd())
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME"), here))
    os.environ.update(TRUTHMARK_HOME=f"{here}/home", PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
    main_job()
    demo()
    if with_portal:
        portal()
    else:
        assert ".[portal]" in truthmark("serve --db demo.truthmark", status=1)["error"]
    menu()
    added = shutil.copytree(CHECKOUT / "examples/domains/rulers", PACKAGES / "annotators/domains/rulers")
    subprocess.run([sys.executable, "-I", __file__, "added-domain"], check=True)
    shutil.rmtree(added)


if __name__ == "__main__":
    added_domain() if "added-domain" in sys.argv else main("portal" in sys.argv)
