import pytest

from review.workflow import verdicts

pytestmark = pytest.mark.usefixtures("in_team")


def test_figures_come_as_text_json_and_csv(run, team):
    team.validate("p1")
    verdicts.reject(team.second, verdicts.approve(team.first, team.submit(name="p2")), "No.")
    assert "50% of 2" in run("figures plans").out
    found = run("figures plans --json").json
    designer = next(one for one in found["designers"] if one["member"] == "designer")
    assert (designer["first_pass"]["value"], designer["gold_score"]) == (0.5, {"value": None, "sample": 0})
    assert (found["counts"]["returned"], found["forecast"], found["stuck"]) == (1, None, 0)
    assert "designer,1,0,0,0,0,0,0,1" in run("figures plans --csv reasons").out.splitlines()
    run("figures plans --csv reasons --json", status=2)
    run("figures nothing", status=1)
