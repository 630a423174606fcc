"""The private PostgreSQL cluster, which serves a data home when there is no DATABASE_URL."""

import hashlib
import os
import pwd
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from voxloom.site.binaries import binaries
from voxloom.site.home import default_home, make_home
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import locked

NAME = "voxloom"
"""Of the database, of its owner, and of the system account that runs it for root."""

_LONGEST_SOCKET_FOLDER = 107 - len("/.s.PGSQL.5432.lock")
_START_TIMEOUT_S = 300
# PostgreSQL's defaults are for spinning disks and little memory.
_TUNING = "-c random_page_cost=1.1 -c shared_buffers=512MB -c work_mem=32MB -c max_wal_size=4GB -c jit=off"


@dataclass(frozen=True, slots=True)
class Cluster:
    home: Path

    @property
    def data(self) -> Path:
        return self.home / "postgres"

    @property
    def socket_folder(self) -> Path:
        path = str(self.data)
        if len(path) <= _LONGEST_SOCKET_FOLDER and path.isascii() and not set(path) & set(" ,'\"\\$`"):
            return self.data
        return Path("/tmp") / f"voxloom-{hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]}"

    def start(self) -> None:
        """Install, create and start whatever is missing, and return once the server answers."""
        with locked(make_home(self.home) / "postgres.lock"):
            _require_reach(self.home)
            if not self.data.exists():
                self._create()
            _make_private(self.socket_folder)
            deadline = time.monotonic() + _START_TIMEOUT_S
            while self._run("pg_isready", "-h", self.socket_folder, "-U", NAME, check=False).returncode:
                if time.monotonic() > deadline:
                    raise VoxloomError(f"the private database does not answer; see {self.data / 'server.log'}")
                if self.is_running():
                    time.sleep(0.1)
                else:
                    options = f"-c listen_addresses= -k {self.socket_folder} {_TUNING}"
                    log, patience = self.data / "server.log", str(_START_TIMEOUT_S)
                    self._run("pg_ctl", "start", "-D", self.data, "-l", log, "-o", options, "-t", patience)

    def stop(self) -> bool:
        """Whether it was running."""
        if was_running := self.is_running():
            self._run("pg_ctl", "stop", "-D", self.data, "-m", "fast")
        return was_running

    def is_running(self) -> bool:
        return self.data.exists() and not self._run("pg_ctl", "status", "-D", self.data, check=False).returncode

    def require_own_socket(self) -> None:
        """A folder under /tmp may have been made by someone else, to pose as the database."""
        if self.socket_folder != self.data:
            _make_private(self.socket_folder)

    def _create(self) -> None:
        partial = self.home / "postgres.partial"
        shutil.rmtree(partial, ignore_errors=True)
        _make_private(partial)
        # Plain C would break case folding and search outside ASCII. Only this account can reach the socket.
        locale = "--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=builtin"
        self._run("initdb", "-D", partial, "-U", NAME, "--auth-local=trust", "--auth-host=reject", *locale)
        self._run("postgres", "--single", "-D", partial, "postgres", text=f"CREATE DATABASE {NAME}")
        partial.rename(self.data)

    def _run(
        self, program: str, *arguments: str | Path, check: bool = True, text: str = ""
    ) -> subprocess.CompletedProcess[bytes]:
        account = _account()
        done = subprocess.run(
            [binaries() / program, *arguments],
            input=text.encode(),
            capture_output=True,
            check=False,
            cwd="/",
            env={"PATH": os.defpath},
            user=account and account.pw_uid,
            group=account and account.pw_gid,
            extra_groups=account and [],
        )
        if check and done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise VoxloomError(
                f"{self.data}: {program} failed ({cause}); see server.log there, and check the free space"
            )
        return done


def _account() -> pwd.struct_passwd | None:
    """The account to switch to, if this is root."""
    if os.geteuid() != 0:
        return None
    with locked(make_home(default_home()) / "account.lock"):
        try:
            return pwd.getpwnam(NAME)
        except KeyError:
            useradd = shutil.which("useradd", path="/usr/sbin:/sbin:/usr/bin") or "useradd"
            command = [
                useradd,
                "--system",
                "--no-create-home",
                "--home-dir",
                str(default_home()),
                "--shell",
                "/usr/sbin/nologin",
                NAME,
            ]
            if subprocess.run(command, capture_output=True, check=False).returncode:
                raise VoxloomError(
                    f"PostgreSQL will not run as root; create a system account named {NAME}, or set DATABASE_URL"
                ) from None
            return pwd.getpwnam(NAME)


def _make_private(folder: Path) -> None:
    account = _account()
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid not in {os.geteuid(), account and account.pw_uid} or (
        folder.is_symlink() and folder.parent == Path("/tmp")
    ):
        raise VoxloomError(
            f"{folder}: it belongs to another user; run Voxloom as that user, or choose another VOXLOOM_HOME"
        )
    if account:
        os.chown(folder, account.pw_uid, account.pw_gid)


def _require_reach(home: Path) -> None:
    if account := _account():
        for folder in [*reversed(home.parents), home]:
            test = subprocess.run(
                ["test", "-x", folder], user=account.pw_uid, group=account.pw_gid, extra_groups=[], check=False
            )
            if test.returncode:
                raise VoxloomError(
                    f"{folder}: the database runs as the account {NAME!r}, which cannot enter this folder; "
                    f"allow it (chmod o+x), or choose a VOXLOOM_HOME outside it"
                )
