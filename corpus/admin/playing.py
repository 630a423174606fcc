"""Audio in the admin: the player, and the response that it reads."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from django.contrib.admin import ModelAdmin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from voxloom.speech.audio import Audio, to_pcm16, wav_header
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import Span

LISTEN = "corpus.listen_segment"

type Sound = tuple[int, Callable[[Span], Audio]]
"""A length, and a way to read any span within it."""

_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_CHUNK_BYTES = 2**20


def player(row: Model) -> SafeString:
    url = reverse(f"admin:corpus_{row._meta.model_name}_audio", args=[row.pk])
    return format_html('<audio controls preload="none" src="{}" style="height: 2.25rem; width: 15rem"></audio>', url)


def audio_url(admin: "ModelAdmin[Any]", sound_of: Callable[[Any], Sound | None]) -> URLPattern:
    """`sound_of` gives a row's sound, or None if consent to it was withdrawn."""

    @require_safe
    def view(request: HttpRequest, pk: int) -> HttpResponseBase:
        if not (request.user.has_perm(LISTEN) and admin.has_view_permission(request)):
            raise PermissionDenied
        try:
            sound = sound_of(get_object_or_404(admin.model, pk=pk))
        except VoxloomError as error:
            return HttpResponse(str(error), status=409, content_type="text/plain; charset=utf-8")
        if sound is None:
            return HttpResponse("A speaker has withdrawn consent.", status=410, content_type="text/plain")
        return _wav_response(sound, request.headers.get("Range", ""))

    return path("<int:pk>/audio/", admin.admin_site.admin_view(view), name=f"corpus_{admin.opts.model_name}_audio")


def _wav_response(sound: Sound, wanted: str) -> HttpResponseBase:
    length, read = sound
    header = wav_header(length)
    size = len(header) + 2 * length
    first, last = asked.groups() if (asked := _RANGE.fullmatch(wanted)) else ("", "")
    start = int(first) if first else max(size - int(last or size), 0)
    end = min(int(last) + 1, size) if first and last else size
    if start >= end:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})

    def content() -> Iterator[bytes]:
        yield header[start:end]
        for at in range(max(start - len(header), 0), end - len(header), _CHUNK_BYTES):
            count = min(_CHUNK_BYTES, end - len(header) - at)
            yield to_pcm16(read(Span(at // 2, (at + count + 1) // 2))).tobytes()[at % 2 :][:count]

    headers = {"Accept-Ranges": "bytes", "Content-Length": str(end - start)}
    if first or last:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return StreamingHttpResponse(
        content(), status=206 if first or last else 200, content_type="audio/wav", headers=headers
    )
