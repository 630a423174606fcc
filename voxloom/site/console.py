"""The `voxloom` command."""

import ast
import gc
import io
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from voxloom.speech.errors import VoxloomError

_APPS_WITH_COMMANDS = "voxloom/jobs", "voxloom/site", "corpus", "training", "augmentation", "simulation"
_DJANGO_COMMANDS_ON_DATA = {"changepassword", "createsuperuser", "dumpdata", "shell"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("VOXLOOM_SETTINGS") or "voxloom.site.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _dispatch(sys.argv[1:])
    except VoxloomError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        os._exit(141)


def own_name() -> str:
    """What the user must type to run Voxloom again."""
    return (
        "voxloom"
        if shutil.which("voxloom")
        else f"python {sys.argv[0]}"
        if sys.argv[0].endswith(".py")
        else sys.argv[0]
    )


def _dispatch(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("voxloom"))
    elif arguments in ([], ["--help"], ["-h"]):
        print("usage: voxloom COMMAND [--help] [--json] ...\n")
        print(*(f"  {name:12}{summary}" for name, summary in sorted(_summaries())), sep="\n")
        print("\n`voxloom help` lists Django's own commands too.")
    else:
        _run(arguments)


def _summaries() -> Iterator[tuple[str, str]]:
    """Each command's name and `help`. They are read from its source, since importing it would set up Django."""
    for app in _APPS_WITH_COMMANDS:
        for path in (Path(__file__).parents[2] / app).glob("management/commands/[!_]*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                match node:
                    case ast.Assign([ast.Name("help")], ast.Constant(str(summary))):
                        yield path.stem, summary


def _run(arguments: list[str]) -> None:
    import django
    from django.core import management

    # Nothing that is made here is garbage, so looking for some would only take time.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
    if arguments[0] in _DJANGO_COMMANDS_ON_DATA:
        from voxloom.site.schema import prepare_database

        prepare_database()
    management.execute_from_command_line(["voxloom", *arguments])


if __name__ == "__main__":
    main()
