"""Print the path of a Python 3.12, installing conda-forge's under FOLDER if the machine has none.

`make` runs this with whatever Python the machine has, before the project's environment exists.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler
from uv import find_uv_bin

VERSION = "3.12"


async def install(prefix: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"], [f"python={VERSION}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


def find_python(folder: Path) -> str:
    found = subprocess.run(
        [find_uv_bin(), "python", "find", "--system", VERSION], capture_output=True, text=True, check=False
    )
    if found.returncode == 0:
        return found.stdout.strip()
    asyncio.run(install(folder))
    return str(folder / "bin" / "python")


if __name__ == "__main__":
    print(find_python(Path(sys.argv[1]).resolve()))
