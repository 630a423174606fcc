"""Command-line flags from a job's options."""

import argparse
import types
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

from pydantic import ValidationError

from voxloom.jobs.registry import Options, Positional
from voxloom.speech.errors import VoxloomError


def add_flags(parser: argparse.ArgumentParser, options: type[Options]) -> None:
    for name, field in options.offered().items():
        words = " ".join((field.description or "").split()).replace("%", "%%")
        if Positional in field.metadata:
            parser.add_argument(
                name, nargs="*" if is_list(field.annotation) else None if field.is_required() else "?", help=words
            )
        elif field.annotation is bool:
            parser.add_argument(_flag(name), action="store_true", help=words)
        else:
            default = "" if field.is_required() or field.default in (None, "", []) else f" (default: {field.default})"
            parser.add_argument(
                _flag(name),
                action="append" if is_list(field.annotation) else "store",
                required=field.is_required(),
                choices=choices_of(field.annotation),
                help=words + default + " Give it again for more." * is_list(field.annotation),
            )


def parse_flags[O: Options](options: type[O], given: Mapping[str, Any]) -> O:
    try:
        return options(**{name: given[name] for name in options.offered() if given.get(name) is not None})
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{_flag(str(first['loc'][0]))} {first['input']!r}: " if first["loc"] else ""
        raise VoxloomError(place + cause_of(first)) from error


def cause_of(fault: Mapping[str, Any]) -> str:
    return str(fault["msg"]).removeprefix("Value error, ")


def is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list


def choices_of(annotation: Any) -> tuple[str, ...] | None:
    if isinstance(annotation, TypeAliasType):
        return choices_of(annotation.__value__)
    if get_origin(annotation) in {Union, types.UnionType, list, Annotated}:
        return choices_of(get_args(annotation)[0])
    return get_args(annotation) if get_origin(annotation) is Literal else None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
