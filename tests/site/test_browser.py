import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cli import wait_for
from tests.sample import TINY


@contextmanager
def serving(voxloom, *arguments, **environment):
    server = voxloom.start("serve", "--port", "0", "--json", *arguments, **environment)
    try:
        yield json.loads(server.stdout.readline())
    finally:
        server.terminate()
        server.communicate()


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        found = [
            *map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]),
            playwright.chromium.executable_path,
        ]
        program = next((path for path in found if path and Path(path).exists()), None)
        if not program:
            pytest.skip("Chromium is not installed; `make setup` installs it")
        browser = playwright.chromium.launch(
            executable_path=program, args=["--autoplay-policy=no-user-gesture-required"]
        )
        yield browser.new_page(viewport={"width": 1440, "height": 900})
        browser.close()


def log_in(page, site):
    page.goto(site["url"])
    page.fill("[name=username]", site["administrator"]["username"])
    page.fill("[name=password]", site["administrator"]["password"])
    page.keyboard.press("Enter")
    page.wait_for_url(site["url"])


def play(page, *, start):
    page.locator("audio").first.evaluate("(audio, start) => { audio.currentTime = start; return audio.play() }", start)
    page.wait_for_function("start => document.querySelector('audio').currentTime > start + 0.2", arg=start)


def test_a_newcomer_logs_in_and_plays_a_session_and_a_segment(voxloom):
    voxloom.json("demo", "--recogniser", TINY)
    with serving(voxloom) as site, browser_page() as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        log_in(page, site)
        page.get_by_role("link", name="Sessions").first.click()
        page.get_by_role("link", name="spring-meeting").click()
        expect(page.get_by_text("33 not in the audio").first).to_be_visible()
        play(page, start=80)
        page.locator("a[href*='segment/?session']").click()
        expect(page.get_by_text("The proposal is carried.")).to_be_visible()
        page.get_by_role("button", name="Play").first.click()
        expect(page.get_by_role("button", name="Play").first).to_have_attribute("data-state", "playing")
    assert errors == []
    assert (voxloom.home / "secret-key").stat().st_mode & 0o077 == 0
    assert all(url.startswith((site["url"].removesuffix("admin/"), "data:")) for url in requests)


def test_the_first_password_is_random_and_shown_once(voxloom):
    with serving(voxloom) as first, serving(voxloom) as second:
        assert len(first["administrator"]["password"]) >= 16
        assert second["administrator"] is None
        port = first["url"].split(":")[2].partition("/")[0]
        assert "choose another with --port" in voxloom("serve", "--port", port).stderr


@pytest.mark.slow
def test_serve_alone_runs_a_build_that_was_started_in_the_admin(voxloom, folder):
    with serving(voxloom, VOXLOOM_MEDIA=str(folder)) as site, browser_page() as page:
        log_in(page, site)
        page.get_by_role("link", name="Runs").first.click()
        page.get_by_role("link", name="Build").click()
        for name, value in {"folder": folder, "corpus": "garden", "language": "en", "recogniser": TINY}.items():
            page.fill(f"[name={name}]", str(value))
        page.get_by_role("button", name="Queue it").click()
        expect(page.locator("#live")).to_contain_text("Succeeded", timeout=120_000)
        page.get_by_role("link", name="Steps (1)").click()
        page.get_by_role("link", name="align 2").click()
        expect(page.locator("#live")).to_contain_text("Recognising spring-meeting.opus")
    assert voxloom.sql("SELECT count(*) FROM corpus_segment")[0][0] >= 7
    wait_for(lambda: not voxloom.sql("SELECT 1 FROM jobs_worker"), 10)
