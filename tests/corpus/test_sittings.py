"""Whole builds of real speech, scored against word-level truth by the scorer that comes with the data."""

import json
import subprocess
import sys

import pytest

from tests.sample import TINY

SMALL = "openai/whisper-small"
SLOW = pytest.mark.slow
CLEAN = ("plenary", "committee", "book")


@pytest.mark.parametrize(
    ("name", "recogniser", "least_yield", "least_precision"),
    [
        ("chamber-cs", "", 0.97, 0.99),
        *(pytest.param(name, "", 0.97, 0.99, marks=SLOW) for name in CLEAN),
        pytest.param("stormy", "", 0.88, 0.97, marks=SLOW),
        *(pytest.param(name, SMALL, 0.94, 0.97, marks=SLOW) for name in (*CLEAN, "chamber-cs")),
        *(pytest.param(name, TINY, 0.9, 0.97, marks=SLOW) for name in (*CLEAN, "chamber-cs")),
        pytest.param("stormy", TINY, 0.7, 0.9, marks=SLOW),
    ],
)
def test_yield_and_precision(voxloom, data, tmp_path, name, recogniser, least_yield, least_precision):
    truth = data / "sittings" / "truth" / f"{name}.json"
    language = json.loads(truth.read_text())["language"]
    voxloom.json(
        "build", data / "sittings" / name, "--corpus", name, "--language", language, "--recogniser", recogniser
    )
    manifest = voxloom.json("export", name, "--format", "nemo", "--no-audio", "--out", tmp_path)["manifest"]
    command = [sys.executable, data.parent / "tools" / "score_alignment.py", truth, manifest]
    scores = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)
    print(name, recogniser or "default", scores)
    assert scores["yield"] >= least_yield
    assert scores["precision"] >= least_precision
    assert name != "plenary" or scores["mean_s"] >= 15
