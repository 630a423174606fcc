"""Manifests, streamed."""

import itertools
from collections.abc import Callable, Iterator
from typing import Literal

from django.db import transaction
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes

from corpus.formats.writers import WRITERS
from corpus.services.cuts import word_by_word
from voxloom.jobs.registry import Options
from voxloom.speech.cuts import Cut

MANIFEST = {(200, writer.media_type): OpenApiTypes.STR for writer in WRITERS.values()}

_LINES_IN_A_CHUNK = 500


class ManifestOptions(Options):
    format: Literal["nemo", "lhotse", "csv", "stm", "ctm", "rttm", "seglst"] = "nemo"
    audio: Literal["url", "source"] = "url"
    """Name each cut's URL, or its place in the source file, for a client that shares the server's disk."""


def stream_manifest(
    cuts: Iterator[Cut], options: ManifestOptions, url_of: Callable[[Cut], str]
) -> StreamingHttpResponse:
    writer = WRITERS[options.format]
    assert writer.lines
    if options.format == "ctm":
        cuts = word_by_word(cuts)
    elif options.audio == "url" and writer.audio != "conversations":
        cuts = (cut.stored_at(url_of(cut)) for cut in cuts)
    return stream_lines(writer.lines(cuts), writer.media_type)


def stream_lines(lines: Iterator[bytes], media_type: str) -> StreamingHttpResponse:
    def chunks() -> Iterator[bytes]:
        with transaction.atomic():
            yield from map(b"".join, itertools.batched(lines, _LINES_IN_A_CHUNK))

    return StreamingHttpResponse(chunks(), content_type=f"{media_type}; charset=utf-8")
