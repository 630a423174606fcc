import pytest
from playwright.sync_api import expect

from tests.corpus.clips import TALK, conversation
from tests.site.test_browser import browser_page, log_in, serving

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture
def review(voxloom, tmp_path):
    """The page, on segments that are worse the earlier they come."""
    voxloom.json("ingest", conversation(tmp_path, TALK), "--corpus", "talk", "--language", "en")
    voxloom.sql("UPDATE corpus_segment SET cer = 1 - start / 1e6, heard = replace(text, 'evening', %s)", SCRIPT)
    with serving(voxloom, "--no-worker") as site, browser_page() as page:
        faults, page.urls = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: page.urls.append(request.url))
        log_in(page, site)
        page.get_by_role("link", name="Segments").first.click()
        yield page
    assert faults == []
    assert all(url.startswith((site["url"].removesuffix("admin/"), "data:")) for url in page.urls)


def press(page, *keys):
    for key in keys:
        expect(page.locator("#review")).to_have_attribute("data-busy", "0")
        page.keyboard.press(key)
    expect(page.locator("#review")).to_have_attribute("data-busy", "0")


def rows(voxloom):
    return voxloom.sql(
        'SELECT start / 16000.0::float, "end" / 16000.0::float, name, text, verdict FROM corpus_segment '
        "JOIN corpus_speaker ON corpus_speaker.id = speaker_id WHERE NOT is_superseded ORDER BY start"
    )


def test_a_curator_does_everything_by_keyboard(review, voxloom):
    page, text, before = review, review.locator("#text"), rows(voxloom)
    page.get_by_role("link", name="Review these, worst first").click()
    expect(page.locator("#text mark")).to_have_text(["evening"])
    expect(page.locator("#heard")).to_contain_text(SCRIPT)
    expect(page.locator("#wave")).to_have_attribute("data-playing", "")
    press(page, "Space")
    expect(page.locator("#wave")).not_to_have_attribute("data-playing", "")
    assert sum("/segments/2/audio/" in url for url in page.urls) == 1
    press(page, "a")
    expect(text).to_have_text("hello there")
    assert sum("/segments/2/audio/" in url for url in page.urls) == 1

    press(page, "e")
    page.keyboard.type(", all are warm")
    press(page, "Enter", "ArrowLeft", "Shift+ArrowRight", "k")
    page.keyboard.type("ca")
    press(page, "Enter", "r", "m")
    expect(text).to_have_text("the first item is the fair")
    press(page, "s", "Home", *["ArrowRight"] * 9, "Enter", "n")
    expect(text).to_have_text("item is the fair")
    first, second, third, fourth, *rest = rows(voxloom)
    assert (first, second) == (
        (1, 4, "ann", "good evening all", "accepted"),
        (3.45, 6.05, "cat", "hello there, all are warm", "rejected"),
    )
    assert (third[0], third[1], third[3], fourth[1]) == (8, fourth[0], "the first", 15)
    assert rest == before[4:]

    press(page, *"u" * 8)
    expect(text).to_have_text("good evening all")
    assert rows(voxloom) == before
    press(page, *"n" * 6)
    expect(page.locator("#message")).to_contain_text("nothing more to review")


def test_bounds_are_dragged_a_conflict_is_told_and_a_sample_gives_an_interval(review, voxloom):
    page = review
    page.fill("[name=size]", "2")
    page.get_by_role("button", name="Review a random sample").click()
    press(page, "a", "r")
    expect(page.locator("#estimate")).to_contain_text("Wrong: 1, so about 50.0% (95% interval 9.5% to 90.5%)")

    page.goto(page.url.partition("?")[0] + "?segment=5")
    expect(page.locator("#text")).to_have_text("I object")
    box = page.locator("#wave").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 1.5 / 8, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 2.5 / 8, box["y"] + 40)
    page.mouse.up()
    press(page, "e")
    assert rows(voxloom)[4][0] == pytest.approx(29, abs=0.03)
    voxloom.sql("UPDATE corpus_segment SET text = 'theirs' WHERE id = 5")
    page.keyboard.type(" strongly")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("changed segment 5 first")
    expect(page.locator("#text")).to_have_text("theirs")
    expect(page.locator("#editor")).to_have_value("I object strongly")
    assert rows(voxloom)[4][3] == "theirs"

    page.goto(page.url.partition("/admin/")[0] + "/api/v1/docs/")
    expect(page.get_by_text("/api/v1/segments/{id}/split/")).to_be_visible()
