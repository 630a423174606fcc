import os
import signal
import subprocess
import time
from pathlib import Path

from django.contrib.auth.models import Group

from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.registry import Needs, Options, Outcome, job
from voxloom.jobs.steps import fan_out
from voxloom.speech.errors import VoxloomError


class DrillOptions(Options):
    name: str = "drill"
    on: str = "cpu"
    model: str = ""
    seconds: float = 0
    until: Path | None = None
    """Go on until this file exists."""
    unless: Path | None = None
    """Fail unless this file exists."""
    die: bool = False
    spawn: bool = False
    steps: int = 0


@job(lambda options: Needs(options.on, model=options.model))
def drill(options: DrillOptions, progress) -> Outcome:
    """Each attempt that gets to its end leaves one row, named for the drill, the attempt and the process."""
    if options.steps:
        steps = [options.model_copy(update={"steps": 0, "name": f"step{n}"}) for n in range(options.steps)]
        return Outcome({}, [problem for outcome in fan_out(drill, steps, progress) for problem in outcome.problems])
    if options.die:
        os.kill(os.getpid(), signal.SIGKILL)
    if options.spawn:
        subprocess.run("setsid sleep 600 >/dev/null 2>&1 &", shell=True, check=True)
    with advisory_lock(options.name):
        progress.begin("Drilling", 4)
        progress.advance()
        print("printed by a library")
        time.sleep(options.seconds)
        while options.until and not options.until.exists():
            time.sleep(0.05)
        if options.unless and not options.unless.exists():
            raise VoxloomError("the file is not there")
        with progress.commit():
            Group.objects.create(name=f"{options.name} {progress.run.attempt} {os.getpid()}")
    return Outcome({name: os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS")})
