import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from dashboard.catalogue import PAGES
from tests.corpus.clips import manifest, people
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
        expect(page.locator("#statistics .ag-row").first).to_contain_text("0.870")
        expect(page.locator("#slide-overlap_rate")).to_contain_text("Overlap rate: 0.87")
        page.reload()
        expect(page.locator("#statistics .ag-row").first).to_contain_text("0.870")
        with page.expect_download() as download:
            page.locator("#density").get_by_role("button", name="SVG").click()
        assert "this timing" in download.value.path().read_text()


@pytest.mark.slow
def test_a_grids_page_and_order_are_restored_from_the_url(voxloom, tmp_path):
    voxloom.json("ingest", manifest(tmp_path, people(32, each=1)), "--corpus", "voices", "--language", "en")
    with watched(voxloom) as page:
        open_page(page, "corpus")
        top, heading = page.locator("#hours .ag-row [col-id=name]").first, page.locator("#hours [col-id=name]").first
        for first in ("p0", "p9"):
            heading.click()
            expect(page.locator("#hours [row-index='0'] [col-id=name]")).to_have_text(first)
        for _ in range(3):
            page.locator("#hours").get_by_role("button", name="Next Page").click()
        expect(top).to_have_text("p1")
        page.reload()
        expect(top).to_have_text("p1", timeout=30_000)
        expect(page).to_have_url(re.compile(r"\?hours\.sort=-name&hours\.page=4$"))
        slide(page, "cer")
        expect(top).to_have_text("p9")
        page.go_back()
        expect(top).to_have_text("p1")


@pytest.mark.slow
def test_trials_and_curves_refresh_by_themselves(voxloom, tmp_path):
    voxloom.json("ingest", manifest(tmp_path, people(2)), "--corpus", "voices", "--language", "en")
    voxloom.json("dataset", "set", "--corpus", "voices", "--dev", "0", "--test", "0")
    voxloom.json("study", "far", "--external")

    def change(code):
        assert voxloom("shell", "-c", code).returncode == 0

    change(
        "from simulation.services.external import ask; ask(Study.objects.get());"
        "run = Run.objects.create(kind='train', options={}, queue='gpu');"
        "model = Dataset.objects.get().trained_models.create(name='m', trained_on=[], recipe={}, run=run);"
        "model.points.create(step=1, loss=3)"
    )
    with watched(voxloom) as page:
        open_page(page, "timing")
        expect(page.locator("#trials")).to_contain_text("pending", timeout=30_000)
        voxloom.sql("UPDATE simulation_trial SET state = 'failed', error = 'out of memory'")
        expect(page.locator("#trials")).to_contain_text("out of memory", timeout=20_000)
        open_page(page, "experiments")
        losses = "losses => String(document.querySelector('#loss .js-plotly-plot')?.data?.[0].y) === losses"
        page.wait_for_function(losses, arg="3")
        voxloom.sql("INSERT INTO training_point (model_id, step, loss) VALUES (1, 2, 2)")
        page.wait_for_function(losses, arg="3,2")


CONTRAST = """element => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const lightness = (colours) => {
    for (pen.fillStyle of ["white", ...colours]) pen.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((part) => (part / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = [];
  for (let at = element; at; at = at.parentElement) behind.unshift(getComputedStyle(at).backgroundColor);
  const ink = getComputedStyle(element)[element instanceof SVGElement ? "fill" : "color"];
  return lightness([...behind, ink]) / lightness(behind);
}"""


@pytest.mark.slow
def test_text_stands_out_from_its_ground_in_dark_mode(voxloom):
    with watched(voxloom) as page:
        page.emulate_media(color_scheme="dark")
        open_page(page, "timing")
        page.locator("#choose-set button").first.click()
        texts = [
            *(".xtick text", ".legend text", ".g-ytitle text", ".vl-note", ".vl-svg", ".vl-card a"),
            *(".ag-cell", ".ag-header-cell-text", ".ag-paging-row-summary-panel"),
            *("#choose-set button span span", "[role=option] span:last-child", ".dash-slider-mark-outside-selection"),
        ]
        contrasts = {text: page.locator(text).first.evaluate(CONTRAST) for text in texts}
        assert {text: contrast for text, contrast in contrasts.items() if contrast < 4.5} == {}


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
        page.locator(".vl-review a").first.click()
        page.wait_for_url("**/review/?segment=*")

        open_page(page, "corpus")
        slide(page, "cer")
        expect(page.get_by_text("A limit of 100% keeps")).to_be_visible()
        page.locator("#gender .point path").first.click(force=True)
        page.wait_for_url("**/admin/corpus/segment/?*gender*")
