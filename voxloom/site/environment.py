"""Reading settings from environment variables."""

import math
import os
import re
from pathlib import Path
from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from voxloom.site import postgres
from voxloom.speech.errors import VoxloomError


def database(url: str, home: Path) -> dict[str, Any]:
    if not url:
        host = str(postgres.Cluster(home).socket_folder)
        return {
            "ENGINE": "voxloom.site.private_backend",
            "NAME": postgres.NAME,
            "USER": postgres.NAME,
            "HOST": host,
            "PORT": 5432,
        }
    try:
        parts = conninfo_to_dict(url)
    except ProgrammingError:
        parts = {}
    if "dbname" not in parts:
        raise VoxloomError(
            "DATABASE_URL is not a PostgreSQL address; write it as postgresql://USER:PASSWORD@HOST/DATABASE"
        )
    named = {name.upper(): parts.pop(name, "") for name in ("user", "password", "host", "port")}
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": parts.pop("dbname"),
        **named,
        "OPTIONS": {"connect_timeout": 10} | parts,
    }


def public_url() -> str:
    url = os.environ.get("VOXLOOM_URL", "").rstrip("/")
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?", url):
        raise VoxloomError(f"VOXLOOM_URL is {url!r}; write it as https://HOST, with no path")
    return url


def number(name: str, *, default: float) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise VoxloomError(f"{name} is {os.environ[name]!r}; set it to a positive number, such as {default:g}")
    return value
