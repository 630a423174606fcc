import http.client
import socket

import pytest

from tests.site.test_browser import serving

PUBLIC = {"VOXLOOM_URL": "https://voxloom.example.org"}


@pytest.mark.parametrize("environment", [{}, PUBLIC])
def test_the_deployment_check_is_clean(voxloom, environment):
    done = voxloom("check", "--deploy", "--fail-level", "WARNING", **environment)
    assert done.returncode == 0, done.stderr
    assert f"no issues ({0 if environment else 4} silenced)" in done.stdout


def test_the_site_is_loopback_only_until_it_is_given_an_address(voxloom):
    assert "set VOXLOOM_URL" in voxloom("serve", "--host", "0.0.0.0").stderr


def test_behind_a_proxy_plain_http_is_redirected_and_health_is_open(voxloom):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse()

    with serving(voxloom, "--port", port, "--no-worker", **PUBLIC):
        assert get("/health/").read() == b'{"status": "ok"}'
        assert get("/admin/login/").headers["Location"] == "https://voxloom.example.org/admin/login/"
        secure = get("/admin/login/", Host="voxloom.example.org", X_Forwarded_Proto="https")
        assert (secure.status, "Secure" in secure.headers["Set-Cookie"]) == (200, True)
        assert get("/admin/login/", Host="other.example.org", X_Forwarded_Proto="https").status == 400
        (voxloom.home / "mark").unlink()
        assert get("/health/").status == 503


def test_logins_are_rate_limited_by_address(client, admin_user):
    def log_in(password, address):
        return client.post(
            "/admin/login/", {"username": "admin", "password": password}, REMOTE_ADDR=address
        ).status_code

    assert [log_in("wrong", "127.0.0.2") for _ in range(10)] == [200] * 9 + [429]
    assert [log_in("password", "127.0.0.2"), log_in("password", "127.0.0.3")] == [429, 302]
