"""The `voxloom` command."""

import io
import os
import shutil
import signal
import sys

from voxloom.speech.errors import VoxloomError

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
    import django
    from django.core import management

    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("voxloom"))
        return
    django.setup()
    if arguments in ([], ["--help"], ["-h"]):
        print("usage: voxloom COMMAND [--help] [--json] ...\n")
        for name, app in sorted(management.get_commands().items()):
            if app.partition(".")[0] in {"voxloom", "corpus", "training", "augmentation", "simulation"}:
                print(f"  {name:12}{management.load_command_class(app, name).help}")
        print("\n`voxloom help` lists Django's own commands too.")
        return
    if arguments[0] in _DJANGO_COMMANDS_ON_DATA:
        from voxloom.site.schema import prepare_database

        prepare_database()
    management.execute_from_command_line(["voxloom", *arguments])


if __name__ == "__main__":
    main()
