"""Audio as WAV, with ranges."""

import re
from collections.abc import Callable, Iterator

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from corpus.services.audio import audition
from voxloom.speech.cuts import Cut
from voxloom.speech.samples import Audio, to_pcm16, wav_header
from voxloom.speech.spans import Span

WAV = {(status, "audio/wav"): OpenApiTypes.BINARY for status in (200, 206)}

_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_CHUNK_BYTES = 2**20


class WithdrawnError(APIException):
    status_code = 410
    default_detail = "A speaker has withdrawn consent."


def play_cut(request: Request, cut: Cut) -> HttpResponseBase:
    audio = cut.render(audition)
    return play(request, len(audio), lambda span: audio[span.start : span.end])


def play(request: Request, length: int, read: Callable[[Span], Audio]) -> HttpResponseBase:
    wanted = request.headers.get("Range", "")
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

    # A copy that a browser kept would outlive a withdrawal of consent.
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "no-store", "Content-Length": str(end - start)}
    if first or last:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return StreamingHttpResponse(
        content(), status=206 if first or last else 200, content_type="audio/wav", headers=headers
    )
