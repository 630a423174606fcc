"""A real server on the present data home, and a logged-in client of it."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import psutil

from benchmarks.measuring import VOXLOOM

_POLL_S = 0.2


class Site:
    def __init__(self, url: str, process: psutil.Process) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from voxloom.site.accounts import token_for

        (client := Client()).force_login(User.objects.get(username="admin"))
        cookie, token = client.cookies["sessionid"].value, token_for("admin")
        self._headers = {
            "Cookie": f"sessionid={cookie}; csrftoken={'a' * 32}",
            "X-CSRFToken": "a" * 32,
            "Authorization": f"Token {token}",
        }
        self._address, self.process = urlsplit(url).netloc, process

    def open(self, path: str, method: str = "GET", body: object = None) -> http.client.HTTPResponse:
        return self._request(method, path, json.dumps(body) if body else None, "application/json")

    def start_by_api(self, kind: str, options: Mapping[str, Any]) -> int:
        return int(json.load(self.open(f"/api/v1/jobs/{kind}/", "POST", options))["id"])

    def start_by_form(self, kind: str, options: Mapping[str, Any]) -> int:
        form = urlencode(options, doseq=True)
        response = self._request("POST", f"/admin/jobs/run/start/{kind}/", form, "application/x-www-form-urlencoded")
        return int(response.headers["Location"].split("/")[-3])

    def await_run(self, number: int) -> dict[str, Any]:
        while not (run := json.load(self.open(f"/api/v1/runs/{number}/")))["is_finished"]:
            time.sleep(_POLL_S)
        if run["state"] != "succeeded":
            sys.exit(f"{run['kind']}: {run['error']}")
        return dict(run)

    def _request(self, method: str, path: str, body: str | None, kind: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self._address)
        connection.request(method, quote(path, "/?=&.%,:"), body, self._headers | {"Content-Type": kind})
        if (response := connection.getresponse()).status >= 400 or "login" in response.headers.get("Location", ""):
            sys.exit(f"{path}: {response.status} {response.read()[:500]!r}")
        return response


@contextmanager
def serving(*, worker: bool = False) -> Iterator[Site]:
    with subprocess.Popen(
        [VOXLOOM, "serve", "--port", "0", *["--no-worker"] * (not worker), "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout
            yield Site(json.loads(server.stdout.readline())["url"], psutil.Process(server.pid))
        finally:
            server.terminate()
