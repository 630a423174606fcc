"""Starting the processes of a training, and hearing from them."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path

import msgspec

from training.engines.plan import EVENT, OUT_OF_MEMORY, Begun, Failed, Finished, Plan, Stepped
from voxloom.speech.errors import VoxloomError
from voxloom.speech.processor import die_with_parent, usable_cores

_decode = msgspec.json.Decoder(Begun | Stepped | Finished | Failed).decode
_LOG_TAIL = 6000


class TrainingCrashError(VoxloomError):
    def __init__(self, log: str) -> None:
        lines = [line for line in log.splitlines() if "Error" in line and "ChildFailedError" not in line] or [
            "no message"
        ]
        super().__init__(f"the training process failed ({lines[-1].strip()[:300]}); the run's log has more")
        self.log = log


def outer_world() -> tuple[int, int]:
    """This process's rank, and how many there are, if torchrun started the command itself."""
    return (int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if "TORCHELASTIC_RUN_ID" in os.environ else (0, 0)


def launch(plan: Plan) -> Generator[Begun | Stepped | Finished, None, None]:
    """The processes end when this is closed, or when the caller dies."""
    command, environment = [sys.executable, "-P", "-m", "training.engines.main"], dict(os.environ)
    if not outer_world()[1] and plan.recipe.processes > 1:
        torchrun = [
            "-m",
            "torch.distributed.run",
            "--standalone",
            f"--nproc-per-node={plan.recipe.processes}",
            "--no-python",
        ]
        command = [sys.executable, "-P", *torchrun, *command]
        environment["OMP_NUM_THREADS"] = str(max(usable_cores() // plan.recipe.processes, 1))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        (file := Path(folder, "plan")).write_bytes(msgspec.msgpack.encode(plan))
        with subprocess.Popen(
            [*command, file],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
            preexec_fn=die_with_parent,
        ) as process:
            try:
                for line in process.stdout or ():
                    if line.startswith(EVENT.encode()):
                        if isinstance(event := _decode(line[len(EVENT) :]), Failed):
                            raise VoxloomError(event.sentence)
                        yield event
                process.wait()
            finally:
                process.kill()
        if process.returncode:
            errors.seek(max(errors.seek(0, os.SEEK_END) - _LOG_TAIL, 0))
            log = errors.read().decode(errors="replace")
            if process.returncode == -signal.SIGKILL or "SIGKILL" in log:
                raise VoxloomError(f"the system killed the process, most likely because {OUT_OF_MEMORY}")
            raise TrainingCrashError(log)
