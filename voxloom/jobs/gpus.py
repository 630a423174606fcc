"""The GPUs of this host, found without loading CUDA."""

import itertools
import os
import shutil
import subprocess

from voxloom.speech.errors import VoxloomError

_PATIENCE_S = 60


def find_gpus() -> list[str]:
    """Their UUIDs, which mean the same in every container. CUDA_VISIBLE_DEVICES narrows them."""
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, check=False, timeout=_PATIENCE_S)
    except subprocess.TimeoutExpired as error:
        raise VoxloomError(f"nvidia-smi did not answer in {_PATIENCE_S:g} s; check the GPU's driver") from error
    rows = [line.partition(",") for line in listed.stdout.splitlines()] if listed.returncode == 0 else []
    uuids = {index.strip(): uuid.strip() for index, _, uuid in rows if uuid}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(uuids)).replace(" ", "").split(",")
    # As for CUDA, the first entry that names no GPU ends the list.
    named = itertools.takewhile(lambda name: name in uuids or name.startswith(("GPU-", "MIG-")), visible)
    return [uuids.get(name, name) for name in named]
