"""Command-line flags from a job's options."""

import argparse
import types
from collections.abc import Mapping
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

from pydantic import ValidationError

from voxloom.jobs.registry import Options, Positional
from voxloom.speech.errors import VoxloomError


def add_flags(parser: argparse.ArgumentParser, options: type[Options]) -> None:
    for name, field in options.model_fields.items():
        words = " ".join((field.description or "").split()).replace("%", "%%")
        if Positional in field.metadata:
            parser.add_argument(name, help=words)
        elif field.annotation is bool:
            parser.add_argument(_flag(name), action="store_true", help=words)
        else:
            default = "" if field.is_required() or field.default in {None, ""} else f" (default: {field.default})"
            choices = choices_of(field.annotation)
            parser.add_argument(_flag(name), required=field.is_required(), choices=choices, help=words + default)


def parse_flags[O: Options](options: type[O], given: Mapping[str, Any]) -> O:
    try:
        return options(**{name: given[name] for name in options.model_fields if given.get(name) is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise VoxloomError(f"{_flag(str(first['loc'][0]))} {first['input']!r}: {cause_of(first)}") from error


def cause_of(fault: Mapping[str, Any]) -> str:
    return str(fault["msg"]).removeprefix("Value error, ")


def choices_of(annotation: Any) -> tuple[str, ...] | None:
    if isinstance(annotation, TypeAliasType):
        return choices_of(annotation.__value__)
    if get_origin(annotation) in {Union, types.UnionType}:
        return choices_of(get_args(annotation)[0])
    return get_args(annotation) if get_origin(annotation) is Literal else None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
