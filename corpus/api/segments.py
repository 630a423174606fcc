"""Reading, playing and editing segments."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.alignment.differences import Piece, mark_differences
from corpus.api.playing import WAV, WithdrawnError, play_cut
from corpus.api.segment_shapes import (
    REPLACED,
    AudioOptions,
    Edited,
    QueueOptions,
    Reviewed,
    SegmentEdit,
    SegmentMerge,
    SegmentSerializer,
    SegmentSplit,
)
from corpus.filters import SegmentFilter
from corpus.models import Segment
from corpus.models.segments import LISTEN
from corpus.services import editing
from corpus.services.audio import is_audible_whole
from corpus.services.reviewing import worst_first
from voxloom.jobs.api.conventions import as_parameters, from_query, parsed
from voxloom.jobs.api.records import Records
from voxloom.speech.cuts import Cut, Track
from voxloom.speech.spans import Span, to_samples

_EDIT = "corpus.change_segment"
_CONTEXT = to_samples(1.5)


class Segments(Records):
    queryset = (
        Segment.objects.with_ages()
        .select_related("corpus", "speaker", "recording")
        .defer("corpus__roster", "speaker__words", "speaker__attributes", "speaker__imported")
    )
    serializer_class = SegmentSerializer
    filters = SegmentFilter
    permissions: ClassVar = {"audio": [LISTEN], "partial_update": [_EDIT], "split": [_EDIT], "merge": [_EDIT]}

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        base, sources = self.request.build_absolute_uri(reverse("segment-list")), defaultdict(list)
        links = Segment.derived_from.through.objects.filter(from_segment__any=[row.pk for row in rows])
        for child, source in links.values_list("from_segment", "to_segment"):
            sources[child].append(source)
        for row in rows:
            row.audio_url, row.sources = f"{base}{row.pk}/audio/", sources[row.pk]
        return rows

    @extend_schema(request=SegmentEdit, responses=Edited)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change what is given. If someone else changed it first, the answer is 409."""
        asked, segment = parsed(SegmentEdit, request.data), self.get_object()
        changes = asked.model_dump(exclude_unset=True, exclude={"version"})
        changes |= {name: to_samples(changes[name]) for name in changes.keys() & {"start", "end"}}
        edit = editing.edit_segment(segment.pk, changes, version=asked.version, user=request.user.pk)
        (edited,) = self.prepared([self.get_object()])
        edited.change = edit.change
        return Response(Edited(edited).data)

    @extend_schema(request=SegmentSplit, responses=REPLACED)
    @action(detail=True, methods=["post"])
    def split(self, request: Request, pk: str) -> Response:
        """Two segments take its place."""
        asked, key, user = parsed(SegmentSplit, request.data), self.get_object().pk, request.user.pk
        at = None if asked.at is None else to_samples(asked.at)
        return self._replaced(
            editing.split_segment(key, character=asked.character, at=at, version=asked.version, user=user)
        )

    @extend_schema(request=SegmentMerge, responses=REPLACED)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: str) -> Response:
        """One segment takes the place of it and its neighbour."""
        asked, key, user = parsed(SegmentMerge, request.data), self.get_object().pk, request.user.pk
        return self._replaced(
            editing.merge_segments(key, asked.other, versions=(asked.version, asked.other_version), user=user)
        )

    @extend_schema(parameters=as_parameters(AudioOptions), responses=WAV)
    @action(detail=True)
    def audio(self, request: Request, pk: str) -> HttpResponseBase:
        """As a 16 kHz WAV. Range is honoured."""
        segment = self.get_object()
        if not Segment.objects.filter(pk=segment.pk).audible().exists():
            raise WithdrawnError
        span = _with_context(segment) if from_query(AudioOptions, request).context else segment.span
        return play_cut(request, Cut((Track(segment.recording.source, span),), ()))

    @extend_schema(responses=Reviewed)
    @action(detail=True)
    def review(self, request: Request, pk: str) -> Response:
        """With what the review page shows besides."""
        (segment,) = self.prepared([self.get_object()])
        marked = mark_differences(segment.text, segment.heard, segment.corpus.language)
        segment.marked_text, segment.marked_heard = (
            ([Piece(segment.text, False)], []) if segment.cer is None else marked
        )
        after = editing.following(segment)
        segment.window = _with_context(segment)
        segment.following = after and {"id": after.pk, "version": after.version, "text": after.text}
        return Response(Reviewed(segment).data)

    @extend_schema(
        parameters=as_parameters(QueueOptions),
        responses=inline_serializer(
            "Queue",
            {
                "segments": serializers.ListField(child=serializers.IntegerField()),
                "next": serializers.CharField(allow_null=True),
            },
        ),
    )
    @action(detail=False)
    def queue(self, request: Request) -> Response:
        """The next to review, with the worst scores first."""
        asked = from_query(QueueOptions, request)
        score, _, last = asked.after.partition(",")
        found = worst_first(asked, after=(float(score), int(last)) if last else None)
        return Response({"segments": [pk for _, pk in found], "next": "{},{}".format(*found[-1]) if found else None})

    def _replaced(self, edit: editing.Edit) -> Response:
        segments = self.prepared(list(self.get_queryset().filter(pk__in=edit.segments)))
        return Response({"change": edit.change, "segments": SegmentSerializer(segments, many=True).data})


def _with_context(segment: Segment) -> Span:
    if not is_audible_whole(segment.recording):
        return segment.span
    return Span(
        max(segment.start - _CONTEXT, 0), max(min(segment.end + _CONTEXT, segment.recording.length), segment.end)
    )
