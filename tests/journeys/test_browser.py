"""Each guide's table of steps in the browser, with no command but `serve`."""

import os
import re

import pyarrow.parquet
import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import beside, follow, queue, review_the_two_worst
from tests.journeys.guides import latest_result
from tests.site.test_browser import browser_page, log_in, play, serving

pytestmark = pytest.mark.slow


@pytest.fixture
def page(voxloom, data, tmp_path):
    with serving(voxloom, VOXLOOM_MEDIA=f"{data}{os.pathsep}{tmp_path}") as site, browser_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
        log_in(page, site)
        yield page
    assert faults == []


def ingest(page, **options):
    follow(page, "Corpora", "Ingest a segmented corpus")
    queue(page, **options)


def test_sittings_become_a_compared_model_and_an_export(page, voxloom, sittings):
    source = {"folder": sittings["SITTINGS"], "corpus": "council", "language": sittings["LANGUAGE_CODE"]}
    follow(page, "Corpora", "Build from a folder")
    queue(page, **source, recogniser=sittings["RECOGNISER"])
    review_the_two_worst(page, "council")
    beside(page, "Corpora", "council", "Freeze")
    queue(page, name="sittings", dev=sittings["DEV"], test=sittings["TEST"])
    beside(page, "Datasets", "sittings@1", "Train")
    queue(page, model=sittings["MODEL"], name="tuned", epochs=sittings["EPOCHS"])
    beside(page, "Trained models", "tuned", "Evaluate")
    queue(page)
    follow(page, "Compare with its base")
    expect(page.locator("#main")).to_contain_text(re.compile(r"B: tuned.*95% interval: [-+]\d", re.S), timeout=60_000)

    follow(page, "Trained models", "tuned", str(sittings["SITTINGS"]))
    queue(page)
    assert latest_result(voxloom, "build")["recogniser"].endswith("tuned")

    beside(page, "Datasets", "sittings@1", "Export")
    queue(page, format="parquet", out="hub")
    exported = pyarrow.parquet.read_table(voxloom.home / "exports" / "hub" / "data")
    assert len(exported) == latest_result(voxloom, "dataset")["cuts"] > 20


def test_common_voice_becomes_an_ablation(page, voxloom, elderly_speech):
    given, voices = elderly_speech, elderly_speech["VOICES"]
    shared = {"min_age": given["AGE"], "ratio": given["RATIO"], "llm": given["LLM"], "verifier": given["VERIFIER"]}
    ingest(page, path=given["COMMON_VOICE"], corpus="voices")
    beside(page, "Corpora", "voices", "Freeze")
    queue(page, name="elderly", min_age=given["AGE"], dev=given["DEV"], test=given["TEST"])
    beside(page, "Datasets", "elderly@1", "Augment")
    expect(queue(page, name="more", women=voices, men=voices, **shared, dry_run=True)).to_contain_text("Paraphrase")
    beside(page, "Datasets", "elderly@1", "Augment")
    queue(page, name="more", women=voices, men=voices, **shared)

    follow(page, "Synthetic utterances")
    clip = page.get_by_role("button", name="Play").last
    clip.click()
    expect(clip).to_have_attribute("data-state", "playing", timeout=60_000)

    beside(page, "Datasets", "elderly@1", "Ablate")
    training = {"model": given["MODEL"], "epochs": given["EPOCHS"], "seeds": given["SEEDS"]}
    queue(page, name="elders", pool=f"{voices}+{voices}", condition="paraphrase", **shared, **training)
    [row] = [row for row in latest_result(voxloom, "ablate")["rows"] if row["condition"] == "paraphrase"]
    follow(page, "Ablations", "elders")
    expect(page.get_by_role("row", name=row["label"]).first).to_contain_text(f"{row['rate']:.2%}")
    follow(page, "Dashboard")
    expect(page.get_by_role("row", name=row["label"]).first).to_contain_text(f"{row['rate']:.2%}", timeout=60_000)


def test_labels_and_utterances_become_conversations_and_a_search(page, voxloom, conversations):
    given = conversations
    page.locator("#start").get_by_role("link", name="Timing").click()
    queue(page, files=given["LABELS"], name="mine")
    ingest(page, path=given["UTTERANCES"], corpus="read-speech", language=given["LANGUAGE_CODE"])
    beside(page, "Corpora", "read-speech", "Freeze")
    queue(page, name="read")
    ingest(page, path=given["CONVERSATIONS"], corpus="real-calls", language=given["LANGUAGE_CODE"])
    beside(page, "Corpora", "real-calls", "Freeze")
    queue(
        page, name="calls", windows=True, rule="tags", split_by="session", dev=given["HELD_OUT"], test=given["HELD_OUT"]
    )

    beside(page, "Timing profiles", "mine", "Simulate")
    queue(page, dataset="read", name="talk", hours=given["HOURS"], overlap_rate=0.4)
    beside(page, "Simulations", "talk@1", "Conversations")
    play(page, start=1)

    beside(page, "Timing profiles", "mine", "Study")
    sizes = {name: given[name.upper()] for name in ("model", "hours", "epochs", "trials", "initial")}
    # The controls take as long as the search, and the guide's commands run them.
    queue(page, name="search", dataset="read", dev="calls", **sizes, seeds=0)
    study = latest_result(voxloom, "study")
    assert (study["profile"], [trial["state"] for trial in study["trials"]]) == ("mine", ["done"] * given["TRIALS"])
    follow(page, "Studies", "search")
    expect(page.locator("#main")).to_contain_text(study["best_model"])
    follow(page, "Dashboard")
    expect(page.get_by_text(study["best_model"]).first).to_be_visible(timeout=60_000)
