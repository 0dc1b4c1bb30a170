"""The example login in Chromium, typed by simulated people."""

import importlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest
from browser import Browser, serving
from helpers import ROOT
from privacy import held_in
from typists import hidden, typed

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
PASSWORD, CODE = "zebrafolk", "Please give your one-time code."


class Site:
    def __init__(self, browser, codes):
        self.browser, self.codes, self.rng = browser, codes, np.random.default_rng(0)

    def keys(self, person):
        """They are typed so fast that some are still down when the next is pressed."""
        keys = typed(person, PASSWORD, self.rng)
        keys = [k | {"down": k["down"] / 2, "up": k["up"] - k["down"] / 2} for k in keys]
        assert person or any(one["up"] > other["down"] for one, other in pairwise(keys))
        return keys

    def submit(self, form):
        return self.browser.run(
            f"new Promise(done => {{ said.textContent = ''; {form}.requestSubmit();"
            "setInterval(() => said.textContent && done(said.textContent), 10) })"
        )

    def log_in(self, person):
        for _ in range(5):
            self.browser.run("who.value = 'p0'; password.focus()")
            self.browser.type(self.keys(person))
            if (said := self.submit("first")) != "Once more, please.":
                break
        return said

    def give_code(self, code=None):
        self.browser.run(f"code.value = '{code or self.codes[-1]}'")
        return self.submit("second")


@pytest.fixture
def site(service, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/login")
    backend, codes = importlib.import_module("backend"), []
    service.must("chief", "POST /sessions", name="web", raw="password", enrol_after=5, budget=0)
    (accounts := backend.Accounts(tmp_path / "accounts.json")).set_password("p0", PASSWORD)
    app = backend.login_app(
        service.url, 2, service.tokens["web"], accounts, lambda _, code: codes.append(code)
    )
    with serving(app) as url, closing(Browser(tmp_path / "browser")) as browser:
        browser.open(url)
        yield Site(browser, codes)


def test_enrolment_overlapping_keys_a_stranger_a_paste_and_the_service_down(site, service):
    site.browser.run("consent.checked = true")
    for _ in range(5):
        assert (site.log_in(0), site.give_code()) == (CODE, "Welcome.")
    assert site.log_in(0) == "Welcome."
    assert (site.log_in(9), site.give_code("wrong")) == (
        CODE,
        "That did not work. Please begin again.",
    )
    site.browser.run("password.focus()")
    site.browser.call("Input.insertText", text=PASSWORD)
    assert (site.submit("first"), site.give_code()) == (CODE, "Welcome.")
    assert "pasted" in service.log("select problem from samples order by id desc")[0][0]
    assert PASSWORD.encode() not in held_in(service.path)
    assert service.tokens["web"] not in site.browser.run("document.documentElement.outerHTML")
    service.host.close()
    assert (site.log_in(0), site.give_code()) == (CODE, "Welcome.")


@pytest.mark.parametrize(("answer", "then"), [("yes", "Welcome."), ("no", "That did not work")])
def test_nobody_is_let_in_while_the_desk_is_asked(site, service, answer, then):
    keys = {"p0": [hidden(0, PASSWORD, site.rng) for _ in range(12)]}
    service.must("chief", "POST /sessions/2/people", keys=keys)
    service.must("chief", "PATCH /sessions/2", controls={"budget": 1})
    assert site.log_in(0).startswith("The desk is looking")
    [claim] = service.must("day", "GET /sessions/2/prompts")
    ended = "said.textContent && !said.textContent.includes('desk')"
    later = f"new Promise(done => setInterval(() => {ended} && done(said.textContent), 10))"
    with ThreadPoolExecutor() as pool:
        said = pool.submit(site.browser.run, later)
        service.must("day", f"PUT /sessions/2/claims/{claim['id']}/answer", answer=answer)
        assert said.result().startswith(then)


def test_a_release_after_tab_is_kept_and_a_correction_is_told(site):
    site.browser.run("password.focus()")
    site.browser.type([{"key": "a", "down": 0, "up": 90}, {"key": "Tab", "down": 50, "up": 120}])
    site.browser.run("password.focus(); password.setSelectionRange(1, 1)")
    site.browser.type(
        [{"key": "b", "down": 200, "up": 260}, {"key": "Backspace", "down": 300, "up": 350}]
    )
    told = "timing.take().then(keys => keys.map(k => k.key + Math.round(k.up - k.down)).join())"
    assert site.browser.run(told) == "•90,•60,Backspace50"


def test_keys_that_make_no_sense_get_round_no_suspension(site, service):
    keys = {"p0": [hidden(0, PASSWORD, site.rng) for _ in range(12)]}
    service.must("chief", "POST /sessions/2/people", keys=keys)
    service.must("chief", "PATCH /sessions/2/people", name="p0", suspended=True)
    site.browser.run("timing.take = async () => 'x'")
    assert (site.log_in(0), site.give_code()[:17]) == (CODE, "That did not work")
