import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from dashboard.catalogue import PAGES
from tests.site.test_browser import browser_page, log_in, serving


@contextmanager
def watched(voxloom):
    """A page of a running site, which must end with no error in its console and no request to another host."""
    with serving(voxloom, "--no-worker") as site, browser_page() as page:
        faults, page.root = [], site["url"].partition("/admin")[0]
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda asked: asked.url.startswith((page.root, "blob:", "data:")) or faults.append(asked.url)
        )
        log_in(page, site)
        yield page
        assert faults == []


def open_page(page, name):
    page.locator("#nav-sidebar-apps").locator(f"a[href='/dashboard/{name}/']").click()
    expect(page.locator("#view > *").first).to_be_visible(timeout=30_000)
    page.wait_for_load_state("networkidle")


def choose(page, control, words):
    page.locator(f"#choose-{control} button").first.click()
    page.get_by_role("option", name=words).first.click()
    page.wait_for_url(re.compile(f"[?&]{control}="))
    page.wait_for_load_state("networkidle")


def slide(page, control):
    page.locator(f"#slide-{control}").get_by_role("slider").press("End")
    page.wait_for_url(re.compile(f"[?&]{control}="))


def test_every_page_opens_empty_and_the_timing_is_shaped_and_restored(voxloom):
    with watched(voxloom) as page:
        for name in PAGES:
            open_page(page, name)
            expect(page.locator("#view code").first).to_contain_text("voxloom ")
        slide(page, "overlap_rate")
        expect(page.locator("#statistics .ag-row").first).to_contain_text("0.880")
        page.reload()
        expect(page.locator("#statistics .ag-row").first).to_contain_text("0.880")
        with page.expect_download() as download:
            page.locator("#density").get_by_role("button", name="SVG").click()
        assert "this timing" in download.value.path().read_text()


@pytest.mark.slow
@pytest.mark.timeout(2400)
def test_the_full_demo_fills_every_page_and_each_control_works(voxloom):
    voxloom.json("demo", "--full")
    use_every_page(voxloom)


def use_every_page(voxloom):
    with watched(voxloom) as page:
        for name in PAGES:
            open_page(page, name)
            expect(page.locator("#view code")).to_have_count(0)
            expect(page.locator(".js-plotly-plot").first).to_be_visible()
            expect(page.get_by_text("Nothing to show yet")).to_have_count(0)
        before = page.locator("audio").get_attribute("src")
        choose(page, "set", "θ")
        slide(page, "theta1")
        expect(page.locator("audio")).not_to_have_attribute("src", before)
        page.locator("audio").evaluate("audio => audio.play()")
        page.wait_for_function("document.querySelector('audio').currentTime > 0.2")
        choose(page, "statistic", "Mean gap")
        expect(page.locator("#statistic h4")).to_contain_text("Mean gap")

        open_page(page, "augmentation")
        with page.expect_download() as download:
            page.locator("#ablation").get_by_role("link", name="LaTeX").click()
        assert "paraphrase + TTS" in download.value.path().read_text()

        open_page(page, "experiments")
        choose(page, "set", "demo-read@1 test")
        choose(page, "baseline", "demo-ablation-real")
        expect(page.locator("#comparison .ag-row").first).to_contain_text("demo-ablation-real")
        page.locator("#comparison .ag-row[row-index='1'] .ag-cell").first.click()
        page.wait_for_url("**/errors/?*b=*")
        choose(page, "by", "gender")
        expect(page.locator("#groups")).to_contain_text("female")
        page.locator(".vl-play").first.click()
        expect(page.locator(".vl-play").first).to_have_attribute("data-state", "playing")
        page.get_by_role("link", name="Next").click()
        expect(page.locator("#utterances")).to_contain_text("11 to 20 of")
        choose(page, "set", "demo-calls@1 dev")
        choose(page, "metric", "cpWER")
        expect(page.locator("#lanes-A")).to_contain_text("wrong")
        page.get_by_role("link", name="Review the reference").first.click()
        page.wait_for_url("**/review/?segment=*")

        open_page(page, "corpus")
        slide(page, "cer")
        expect(page.get_by_text("A limit of 100% keeps")).to_be_visible()
        page.locator("#gender .point path").first.click(force=True)
        page.wait_for_url("**/admin/corpus/segment/?*gender*")
