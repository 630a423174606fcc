"""Print the path of a Python 3.12, installing conda-forge's under FOLDER if the machine has none.

`make` runs this with whatever Python the machine has, before the project's environment exists.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

VERSION = "3.12"
_COMPLETE = ".complete"
_ATTEMPTS = 3


async def install(prefix: Path) -> None:
    import rattler

    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"python={VERSION}"], virtual_packages=system)
    await rattler.install(records, prefix, show_progress=False)
    (prefix / _COMPLETE).touch()
    # rattler's threads outlive the call, and can crash an interpreter that is shutting down.
    os._exit(0)


def find_python(folder: Path) -> str:
    found = subprocess.run(
        [find_uv_bin(), "python", "find", "--system", VERSION], capture_output=True, text=True, check=False
    )
    if found.returncode == 0:
        return found.stdout.strip()
    for _ in range(_ATTEMPTS):
        if not (folder / _COMPLETE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run([sys.executable, __file__, "--install", folder], stdout=sys.stderr, check=False)
    if not (folder / _COMPLETE).exists():
        sys.exit(f"Python {VERSION} could not be downloaded; check the network, or install it yourself")
    return str(folder / "bin" / "python")


if __name__ == "__main__":
    if sys.argv[1] == "--install":
        asyncio.run(install(Path(sys.argv[2])))
    else:
        print(find_python(Path(sys.argv[1]).resolve()))
