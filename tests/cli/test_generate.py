import json
import runpy
from pathlib import Path

MATCHER = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "template_matcher.py"))


def test_the_suite_is_read_and_scored_and_noise_costs_the_matcher(run, tmp_path):
    listed = run("generate out --suite grec03 --per-test 2 --size 48 --seed 123456 --json").json
    out = tmp_path / "out"
    assert (listed["images"], len(listed["tests"]), len(list(out.glob("*.gt.xml")))) == (144, 72, 72)
    for test in json.loads((out / "truthmark-series.json").read_bytes())["tests"]:
        told = (out / f"{test['name']}.description.xml").read_text()
        assert ("123456" in told, "refmodel" in told) == (False, False)
        assert told.count("<model ") == len(list((out / test["models"]).glob("*.vec"))) == test["size"]
        vectors = len(list((out / test["name"]).glob("*.vec")))
        assert vectors == (0 if "noise" in test["degradation"] else 2)
    rates = []
    for name, noise in (("clean", 0), ("noisy", 9)):
        run(
            f"generate --tag domain=electronic {name} --name t --symbols 8 --per-test 16 --size 160",
            *("--rotation", "-20..20", "--noise", noise),
        )
        MATCHER["run"](tmp_path / name / "t.test", tmp_path / "result.xml", None)
        rates.append(run(f"score {name}/t.gt.xml result.xml --protocol grec --json").json["summary"])
    assert rates[0]["recognition_rate"] == 1 > 0.6 > rates[1]["recognition_rate"]
    MATCHER["run"](tmp_path / "clean" / "t" / "t-003.png", tmp_path / "one.xml", None)
    assert run("score clean/t.gt.xml one.xml --protocol grec --json").json["summary"]["correct"] == 1
    read = run("inspect clean --json").json
    assert (read["format"], len(read["items"]), read["findings"]) == ("grec", 16, [])
    run("convert clean again --to grec")
    assert (tmp_path / "again" / "t.gt.xml").read_text().count('unvalidated="generated"') == 16


def test_wrong_requests_write_nothing(run, tmp_path):
    for line, status, said in (
        ("", 2, "either a folder"),
        ("out --suite grec03 --noise 2", 2, "--noise does not go with --suite"),
        ("out --noise 10", 2, "from 0 to 9"),
        ("out --noise 1,2,1", 2, "alpha0"),
        ("out --scale 2..1", 2, "lower value first"),
        ("out --rotation nan", 2, "from -360"),
        ("out --missing 10", 2, "to 50%"),
        ("out --dataset plans", 2, "how to degrade"),
        ("out --per-test 0", 1, "from 1 to"),
        ("out --name ../up", 1, "cannot name"),
        ("out --symbols 51", 1, "from 1 to 50"),
        ("out --models .", 1, "no VEC, SVG or raster"),
    ):
        assert said in run(f"generate {line}", status=status).err
    assert not (tmp_path / "out").exists()


def test_generated_truth_is_released_with_its_recipe_and_verified(run, team, location, tmp_path):
    team.validate()
    where = ("--db", location, "--as", "lead")
    run("generate --into symbols --symbols 2 --per-test 3 --size 64 --distortion 3% --seed 7", *where)
    run("generate --dataset plans --into worn --noise 1,2,1,2,0,1 --resolution 50% --seed 7", *where)
    for name, kind, validators in (("symbols", "generated", []), ("worn", "degraded", ["first", "second"])):
        run(f"release {name} 1", *where)
        run(f"export {name} {name} --format xml --release 1", *where)
        run(f"verify {name}")
        entry = json.loads((tmp_path / name / "truthmark-manifest.json").read_bytes())["items"][0]
        assert (entry["recipe"]["kind"], entry["recipe"]["steps"]["seed"]) == (kind, 7)
        assert [one["name"] for one in entry["validators"]] == validators
    run("generate files --dataset plans --noise 1,2,1,2,0,1 --resolution 50% --seed 7", *where)
    stored, direct = (next((tmp_path / name).rglob("p1.png")).read_bytes() for name in ("worn", "files"))
    assert stored == direct
    assert 'state="generated"' in next((tmp_path / "files").rglob("p1*.xml")).read_text()
