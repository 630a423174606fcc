import json
import subprocess
import sys

import pytest
from django.core.management import call_command, get_commands, load_command_class

from tests.cli import Cli
from tests.sample import SAMPLE, TINY, TRANSCRIPT

BUILD = "--corpus", "garden", "--language", "en", "--recogniser", TINY


def test_the_demo_builds_and_says_what_to_do_next(voxloom):
    done = voxloom("demo", "--recogniser", TINY)
    assert done.returncode == 0
    for words in ("synthetic", "hours kept", "3 speakers", "Kristin: Good evening", " serve", " build FOLDER"):
        assert words in done.stdout


def imported_by(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_lists_every_command_without_setting_up_django(voxloom):
    done = voxloom("--help", PYTHONPROFILEIMPORTTIME="1")
    own = ("voxloom", "corpus", "training", "augmentation", "simulation", "dashboard")
    wanted = {name: load_command_class(app, name).help for name, app in get_commands().items() if app.startswith(own)}
    assert dict(line.split(maxsplit=1) for line in done.stdout.splitlines() if line.startswith("  ")) == wanted
    assert "ast" in imported_by(done)
    assert not imported_by(done) & {"django", "numpy"}


def test_transcript_needs_no_database_and_no_model(voxloom):
    done = voxloom("transcript", TRANSCRIPT, "--json", PYTHONPROFILEIMPORTTIME="1")
    turns = json.loads(done.stdout)["turns"]
    assert [(turn["speaker"], turn["role"]) for turn in turns[:2]] == [("Kristin", "chair"), ("John", "treasurer")]
    assert "docx" in imported_by(done)
    assert not imported_by(done) & {
        "torch",
        "transformers",
        "ctranslate2",
        "av",
        "scipy",
        "dash",
        "rest_framework.compat",
    }
    assert not any(voxloom.home.iterdir())


def test_a_mistake_gets_one_line_and_a_failing_exit(voxloom, tmp_path):
    mistakes = {
        "unknown language code": ["build", SAMPLE, "--corpus", "a", "--language", "xx"],
        "not a folder": ["build", tmp_path / "nowhere", *BUILD],
        "add --queue": ["build", SAMPLE, *BUILD, "--after", "1"],
        "no run 99": ["runs", "99"],
        "not a folder with files": ["build", tmp_path, *BUILD, "--queue"],
        "holds no recordings": ["build", tmp_path, *BUILD],
        "--max-seconds": ["build", SAMPLE, *BUILD, "--max-seconds", "99"],
        "--language": ["build", SAMPLE, "--corpus", "a"],
        "cannot be opened": ["build", SAMPLE, *BUILD, "--roster", tmp_path / "none.csv"],
        "no corpus or dataset named": ["export", "none", "--format", "nemo", "--out", tmp_path],
        "gone.docx": ["transcript", tmp_path / "gone.docx"],
    }
    for cause, arguments in mistakes.items():
        done = voxloom(*arguments)
        assert done.returncode != 0
        assert [cause in line for line in done.stderr.splitlines()] == [True], done.stderr


def test_a_partial_failure_still_prints_one_json_document(voxloom, folder):
    (folder / "old.doc").write_bytes(b"x")
    done = voxloom("build", folder, *BUILD, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, len(report["problems"]), report["speakers"]) == (1, 1, 3)
    assert "old.doc" in done.stderr


@pytest.mark.django_db
def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run")
    call_command("check", fail_level="WARNING")


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(tmp_path):
    checkout = SAMPLE.parents[2]
    uv = checkout / ".tools" / "bin" / "uv"
    subprocess.run([uv, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, checkout], check=True)
    subprocess.run([uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    subprocess.run([uv, "pip", "install", "--python", tmp_path / "venv", *tmp_path.glob("*.whl")], check=True)
    with Cli.on_empty_home(tmp_path / "venv" / "bin" / "voxloom") as installed:
        assert installed.json("demo")["speakers"] == 3
        assert installed.json("build", SAMPLE, "--corpus", "own", "--language", "en")["segments"] >= 7
