"""How every request is read, and how every error is answered."""

from collections.abc import Mapping
from typing import Any

import pydantic
from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler, set_rollback

from voxloom.jobs.flags import cause_of, is_list
from voxloom.jobs.registry import FROM_WEB, Options
from voxloom.jobs.wording import explain
from voxloom.speech.errors import BadFileError, ConflictError, VoxloomError

# These are for the paginator, and for clients that add `format=json` from habit.
_NOT_OPTIONS = {"cursor", "page_size", "format"}
_MOST_FAULTS = 50


class WhateverIsAccepted(DefaultContentNegotiation):
    """Each URL has one kind of answer, and a player's Accept header does not list JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | RecursionError):
        size, fields = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
        error = VoxloomError(
            f"the request is too large, or too deeply nested; send at most {size:,} bytes and {fields:,} parameters"
        )
    if not isinstance(error, VoxloomError):
        return exception_handler(error, context)
    set_rollback()
    is_conflict = isinstance(error, ConflictError | BadFileError)
    return Response(
        {"detail": explain(error)}, status.HTTP_409_CONFLICT if is_conflict else status.HTTP_400_BAD_REQUEST
    )


def parsed[O: Options](declared: type[O], given: object) -> O:
    try:
        return declared.model_validate(given, context=FROM_WEB)
    except pydantic.ValidationError as error:
        faults = {
            str(fault["loc"][0]).encode(errors="replace").decode() if fault["loc"] else "detail": [
                f"this is not known; use {', '.join(declared.offered()) or 'none'}"
                if fault["type"] == "extra_forbidden"
                else explain(VoxloomError(cause_of(fault)))
            ]
            for fault in error.errors(include_url=False, include_input=False)[:_MOST_FAULTS]
        }
        raise exceptions.ValidationError(faults) from error


def from_query[O: Options](declared: type[O], request: Request) -> O:
    """A parameter that is not known is refused, or a misspelt filter would select everything."""
    fields, given = declared.offered(), dict[str, Any]()
    for name, values in request.query_params.lists():
        if (filled := [value for value in values if value]) and (name in fields or name not in _NOT_OPTIONS):
            given[name] = filled if name in fields and is_list(fields[name].annotation) else filled[-1]
    return parsed(declared, given)


def as_parameters(declared: type[Options]) -> list[OpenApiParameter]:
    schema = declared.model_json_schema()

    def plain(kind: Mapping[str, Any]) -> dict[str, Any]:
        kind = next((part for part in kind.get("anyOf", ()) if part.get("type") != "null"), kind)
        kind = schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind
        return {key: value for key, value in kind.items() if key not in {"title", "description"}}

    return [
        OpenApiParameter(
            name, plain(kind), required=name in schema.get("required", ()), description=kind.get("description", "")
        )
        for name, kind in schema["properties"].items()
    ]
