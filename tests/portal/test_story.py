"""An entrant in a real browser, and two clients online, against a real server."""

import os
import zipfile

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import truthmark
from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.site import Site
from tests.portal.browser import chromium, programs
from tests.portal.contest import PASSWORD, add_symbols, grec, served, template_matcher, unzipped


def test_in_a_browser_an_entrant_registers_downloads_submits_and_is_ranked(team, location, run, tmp_path):
    if not all(programs()):
        (pytest.fail if os.environ.get("TRUTHMARK_REQUIRE_CORPUS") else pytest.skip)("Chromium is missing")
    task, matcher = add_symbols(team.lead), template_matcher()
    with served(Site(team.workspace.store), apart=True) as url, chromium(tmp_path) as browser:

        def wait(condition):
            return WebDriverWait(browser, 40, 0.05).until(lambda _: condition())

        def find(selector):
            return wait(lambda: browser.find_elements(By.CSS_SELECTOR, selector))[0]

        def follow(text):
            wait(lambda: browser.find_elements(By.LINK_TEXT, text))[0].click()

        def send(**fields):
            for name, text in fields.items():
                find(f"[name={name}]").send_keys(text)
            find("main button.primary").click()

        browser.get(url)
        follow("Symbols")
        follow("Upload results")
        follow("Make an account")
        find("[name=again]")
        send(name="Entrant", password=PASSWORD, again=PASSWORD)
        find("[name=results]")
        follow("Symbols")
        for part in ("training", "test"):
            find(f"[aria-label='Download the {part} data']").click()
            wait((tmp_path / f"symbols-{part}.zip").exists)
        assert sum(name.startswith("models/") for name in unzipped(tmp_path / "symbols-training.zip")) == 4
        assert (
            sum(
                bool(item.elements)
                for item in truthmark.read(tmp_path / "symbols-training.zip", strict=False).items
            )
            == 2
        )
        with zipfile.ZipFile(tmp_path / "symbols-test.zip") as archive:
            archive.extractall(tmp_path / "test")
        # Without one model it makes mistakes, and equal figures mean something.
        min((tmp_path / "test" / "models").iterdir()).unlink()
        matcher.run(tmp_path / "test" / "symbols.test", tmp_path / "results.xml", None)
        follow("Upload results")
        send(results=str(tmp_path / "results.xml"), method="Template matcher")
        find(".figures")
        follow("Symbols")
        shown = [cell.text for cell in find("#leaderboard tbody tr").find_elements(By.XPATH, "*")]

    run("task truth symbols truth --db", location)
    summary = run("score truth results.xml --protocol grec --json").json["summary"]
    assert 0 < summary["recognition_rate"] < 1
    figures = [column.measure.shown(column.measure.of(summary)) for column in task.columns]
    assert shown[:-1] == ["1", "Template matcher\nEntrant", *figures]


def test_online_a_client_that_memorised_the_answers_is_flagged_and_the_matcher_is_not(team, tmp_path):
    add_symbols(team.lead)
    site, example = Site(team.workspace.store), template_matcher()
    accounts = Accounts(site)
    token = accounts.new_token(accounts.register("Entrant", PASSWORD))
    with pytest.raises(truthmark.Error, match="others can read the token"):
        truthmark.Portal("http://portal.invalid", token)
    with served(site) as url:
        with pytest.raises(truthmark.Error, match="valid token"):
            truthmark.Portal(url, "tm_wrong").download("symbols", "test", tmp_path / "test.zip")
        portal = truthmark.Portal(url, token)
        files = unzipped(portal.download(portal.tasks()[0]["name"], "test", tmp_path / "test.zip"))
        matcher = example.Matcher({name[7:-4]: data for name, data in files.items() if "models/" in name})
        answers = {
            name[6:]: matcher.recognise(data).label for name, data in files.items() if "items/" in name
        }
        (tmp_path / "results.xml").write_bytes(grec(answers))
        offline = portal.submit("symbols", tmp_path / "results.xml", method="Offline")

        def honest(item):
            return example.result_xml("symbols", {item.name: matcher.recognise(item.data)})

        fair = portal.evaluate("symbols", honest, method="Matcher", public=True)
        with pytest.warns(truthmark.FindingWarning, match="KeyError"):
            rote = portal.evaluate(
                "symbols", lambda i: grec({i.name: answers[i.name]}), method="Rote", public=True
            )
        assert (offline.figures["grec.recognition_rate"], portal.leaderboard("symbols")) == (1, [])
        assert (rote.flagged, rote.gap, fair.flagged, fair.mean_seconds > 0) == (True, 1, False, True)
        ranked = [(one.rank, one.method, one.flagged) for one in portal.leaderboard("symbols", mode="online")]
        assert ranked == [(1, "Matcher", False), (2, "Rote", True)]
