"""What the guides tell a person to do in the admin."""

import re

from playwright.sync_api import expect


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def beside(page, listing, record, link):
    follow(page, listing)
    page.locator("tr", has=page.get_by_role("link", name=record, exact=True)).get_by_role("link", name=link).click()


def queue(page, **options):
    """Fill in a job's form, and wait for its run to succeed."""
    for name, value in options.items():
        field = page.locator(f"#main [name={name}]").first
        if value is True:
            field.check()
        elif field.get_attribute("type") == "checkbox":
            page.locator(f"#main [name={name}][value={value}]").check()
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(str(value))
    page.get_by_role("button", name="Queue it").click()
    run = page.locator("#live")
    expect(run).to_be_visible(timeout=60_000)
    expect(run).to_contain_text(re.compile(r"^\s*(Succeeded|Partial|Failed)"), timeout=800_000)
    expect(run).to_contain_text("Succeeded")
    return run


def review_the_two_worst(page, corpus):
    """Reject one, and accept the other."""
    beside(page, "Corpora", corpus, "Review")
    text = page.locator("#text")
    for key in "ra":
        expect(text).not_to_be_empty(timeout=60_000)
        expect(page.locator("#review")).to_have_attribute("data-busy", "0", timeout=60_000)
        shown = text.inner_text()
        page.keyboard.press(key)
        expect(text).not_to_have_text(shown, timeout=60_000)
    expect(page.locator("#review")).to_have_attribute("data-busy", "0", timeout=60_000)
