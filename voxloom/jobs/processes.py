"""Making sure that no process outlives what it was started for."""

import os
from contextlib import suppress

import psutil

MARK = "VOXLOOM_PROCESS"
"""In the environment of a job's process, and so of all that it starts."""


def kill_tree(mark: str) -> None:
    """Kill a job's processes, including any that left its session. The caller, if it is one, goes last."""
    me = psutil.Process()
    killed = {me}
    while found := _tree(mark) - killed:
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        killed |= found
    if os.environ.get(MARK) == mark:
        me.kill()


def _tree(mark: str) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == mark:
                found |= {process, *process.children(recursive=True)}
    return found
