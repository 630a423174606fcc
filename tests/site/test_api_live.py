"""The API on a real server, with its worker."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from tests.cli import Cli, wait_for
from tests.corpus.clips import TALK, conversation, manifest, people
from tests.site.test_browser import serving

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    media = tmp_path_factory.mktemp("media")
    with Cli.on_empty_home() as voxloom, serving(voxloom, VOXLOOM_MEDIA=str(media)) as site:
        token, url = voxloom.json("token", "admin")["token"], site["url"].replace("admin/", "api/v1/")
        (session := requests.Session()).headers["Authorization"] = f"Token {token}"
        for kind, options in [
            ("ingest", {"path": str(manifest(media / "voices", people(5))), "corpus": "voices", "language": "en"}),
            ("ingest", {"path": str(conversation(media / "talk", TALK)), "corpus": "talk", "language": "en"}),
            ("dataset", {"name": "elderly", "corpus": ["voices"]}),
        ]:
            run = f"{url}runs/{session.post(f'{url}jobs/{kind}/', json=options).json()['id']}/"
            wait_for(lambda run=run: session.get(run).json()["is_finished"])
            assert session.get(run).json()["state"] == "succeeded"
        yield SimpleNamespace(url=url, token=token, session=session, voxloom=voxloom)


def test_the_manuals_client_loads_a_dataset(api):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)[1]
    assert len([line for line in code.splitlines() if line]) <= 10
    code = code.replace("http://127.0.0.1:8000/api/v1/", api.url)
    done = subprocess.run(
        [sys.executable, "-c", code], env={"VOXLOOM_TOKEN": api.token}, capture_output=True, text=True, check=True
    )
    assert re.findall(r"^16000 16000 words \d+$", done.stdout, re.MULTILINE) == done.stdout.splitlines() != []


@pytest.mark.slow
@pytest.mark.timeout(2400)
@pytest.mark.parametrize("examples", [10, 200])
def test_schemathesis_finds_no_server_error(api, tmp_path, examples):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{api.url}schema/",
        "--checks",
        "not_a_server_error",
    ]
    command += ["--header", f"Authorization: Token {api.token}", "--max-examples", str(examples), "--seed", "1"]
    command += ["--phases", "fuzzing" if examples < 100 else "coverage,fuzzing", "--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6000:]
    assert int(re.search(r"Tested: (\d+)", done.stdout)[1]) > 40
