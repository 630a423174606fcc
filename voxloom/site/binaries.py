"""PostgreSQL's programs, from conda-forge, installed once for each user."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

from voxloom.site.home import default_home, make_home
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import locked

MAJOR = 17


def binaries(major: int = MAJOR) -> Path:
    """The folder of the programs, which are fetched if need be."""
    prefix = default_home() / f"postgresql-{major}"
    complete = prefix / ".complete"
    if not complete.exists():
        with locked(make_home(prefix.parent) / "postgresql.lock"):
            if not complete.exists():
                print(f"Installing PostgreSQL {major} in {prefix}", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                # In its own process, for a umask that lets the database's account in.
                command = [sys.executable, "-P", "-m", __name__, str(major), str(complete)]
                done = subprocess.run(command, capture_output=True, text=True, umask=0o022, check=False)
                if not complete.exists():
                    cause = done.stderr.strip().rpartition("\n")[2]
                    raise VoxloomError(f"PostgreSQL could not be downloaded ({cause}); check the network")
    return prefix / "bin"


async def _install(major: str, complete: Path) -> None:
    import rattler

    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"postgresql={major}"], virtual_packages=system)
    await rattler.install(records, complete.parent, show_progress=False)
    complete.touch()


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
