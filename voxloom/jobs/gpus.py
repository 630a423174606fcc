"""The GPUs of this host, found without loading CUDA."""

import os
import shutil
import subprocess


def find_gpus() -> list[str]:
    """Their UUIDs, which mean the same in every container. CUDA_VISIBLE_DEVICES narrows them."""
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    listed = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    rows = [line.partition(",") for line in listed.stdout.splitlines()] if listed.returncode == 0 else []
    uuids = {index.strip(): uuid.strip() for index, _, uuid in rows if uuid}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(uuids)).replace(" ", "").split(",")
    return [uuids.get(name, name) for name in visible if name in uuids or name.startswith(("GPU-", "MIG-"))]
