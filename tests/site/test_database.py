import os

import pytest

from tests.cli import Cli
from tests.sample import OTHER_SITTING
from voxloom.site.postgres import Cluster


@pytest.fixture
def build(tmp_path):
    (tmp_path / "harbour.txt").write_text(OTHER_SITTING)
    return "build", tmp_path, "--corpus", "harbour", "--language", "en"


def test_the_private_database_starts_on_demand_and_is_closed_to_others(voxloom, build):
    voxloom.json(*build)
    assert voxloom.sql("SELECT current_setting('listen_addresses'), lower('ŠŤ')") == [("", "šť")]
    assert (voxloom.home / "postgres").stat().st_mode & 0o077 == 0
    assert voxloom.json("stop")["stopped"]
    assert not voxloom.json("stop")["stopped"]
    assert voxloom.json(*build)["run"] == 2


def test_two_commands_at_once_on_an_empty_home_both_succeed(voxloom, build):
    processes = [voxloom.start(*build) for _ in range(2)]
    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0, 0]
    assert voxloom.sql("SELECT count(*) FROM corpus_turn") == [(3,)]


def test_a_home_with_a_long_or_odd_path_works(voxloom, build):
    voxloom.home.chmod(0o711)
    deep = Cli(voxloom.home / ("dáta 'home' " * 10))
    try:
        assert deep.json(*build)["speakers"] == 2
    finally:
        deep("stop")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs the database as another account")
def test_the_folder_that_blocks_the_databases_account_is_named(voxloom, build):
    done = Cli(voxloom.home / "inner")(*build)
    assert done.returncode == 1
    assert f"{voxloom.home}: the database runs as" in done.stderr


def test_an_older_private_database_is_dumped_and_upgraded(voxloom, build):
    voxloom.json(*build)
    voxloom("migrate", "sessions", "zero")
    assert voxloom.json(*build)["speakers"] == 2
    (dump,) = voxloom.home.glob("dumps/*.tar")
    with Cli.on_empty_home() as other:
        assert other.json("restore", dump)["corpora"] == 1


def test_a_database_from_a_newer_version_is_left_alone(voxloom, build):
    voxloom.json(*build)
    voxloom.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('corpus', '9999_later', now())")
    assert "newer Voxloom" in voxloom(*build).stderr


def test_database_url_is_used_in_place_of_the_private_database(voxloom, build):
    Cluster(voxloom.home).start()
    voxloom.sql("CREATE DATABASE external")
    url = f"postgresql://voxloom@/external?host={Cluster(voxloom.home).socket_folder}"
    with Cli.on_empty_home() as other:
        assert other.json(*build, DATABASE_URL=url)["speakers"] == 2
        assert not (other.home / "postgres").exists()
        other("migrate", "sessions", "zero", DATABASE_URL=url)
        assert "back it up" in other(*build, DATABASE_URL=url).stderr
        assert "the database failed" in other(*build, DATABASE_URL=url.replace("external", "absent")).stderr
        assert "not a PostgreSQL address" in other(*build, DATABASE_URL="mysql://x").stderr
