"""What can be checked of the deployment files without Docker, systemd or Slurm."""

import configparser
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from django.core.management import get_commands, load_command_class

DEPLOY = Path(__file__).parents[1] / "deploy"


def command_lines():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    yield from (service["command"] for service in services.values() if "build" in service)
    for unit in DEPLOY.glob("systemd/*.service"):
        settings = configparser.ConfigParser(interpolation=None)
        settings.read(unit)
        yield shlex.split(settings["Service"]["ExecStart"])[1:]


@pytest.mark.parametrize("line", list(command_lines()), ids=" ".join)
def test_each_service_runs_a_command_that_exists_with_options_that_it_has(line):
    name, *arguments = line
    parser = load_command_class(get_commands()[name], name).create_parser("voxloom", name)
    assert parser.parse_known_args(arguments)[1] == []


def test_every_setting_in_the_files_is_one_that_the_manual_lists():
    files = [path for path in DEPLOY.rglob("*") if path.is_file() and path.suffix not in {".py", ".pyc"}]
    used = {name for path in files for name in re.findall(r"VOXLOOM_\w+", path.read_text())}
    assert used
    assert used <= set(re.findall(r"`(VOXLOOM_\w+)`", (DEPLOY.parent / "docs" / "settings.md").read_text()))


def test_the_slurm_worker_script_starts_a_worker(voxloom):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = voxloom.environment | {"PATH": path, "SLURM_CPUS_PER_TASK": "1"}
    with subprocess.Popen(
        ["bash", DEPLOY / "slurm" / "worker.sbatch"], env=environment, stdout=subprocess.PIPE, text=True
    ) as job:
        assert "serving gpu" in job.stdout.readline()
        assert voxloom.sql("SELECT threads FROM jobs_worker") == [(1,)]
        job.terminate()


@pytest.mark.slow
def test_the_slurm_training_script_joins_its_nodes_in_one_group(tmp_path):
    """Stand-ins for Slurm start two nodes on this machine."""
    stand_ins = {"srun": '"$@" & "$@"; wait $!', "scontrol": "echo 127.0.0.1"}
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "job.py").write_text(
        "import torch.distributed as d; d.init_process_group('gloo')\n"
        "open(f'{__file__}.{d.get_rank()}-of-{d.get_world_size()}', 'w'); d.barrier()"
    )
    slurm = {
        "SLURM_JOB_ID": str(os.getpid()),
        "SLURM_NNODES": "2",
        "SLURM_JOB_NODELIST": "a",
        "SLURM_GPUS_ON_NODE": "1",
    }
    environment = os.environ | slurm | {"PATH": f"{tmp_path}:{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", DEPLOY / "slurm" / "train.sbatch", "python", tmp_path / "job.py"],
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert sorted(path.suffix for path in tmp_path.glob("job.py.*")) == [".0-of-2", ".1-of-2"], done.stderr
