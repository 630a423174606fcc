"""Corpora, speakers, sessions, recordings, turns and alignments."""

import functools
from typing import Any, ClassVar

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from corpus import filters
from corpus.api.manifests import MANIFEST, ManifestOptions, stream_lines, stream_manifest
from corpus.api.playing import WAV, WithdrawnError, play
from corpus.formats import turns
from corpus.models import Alignment, Corpus, Recording, Segment, Session, Speaker, Turn
from corpus.models.segments import LISTEN
from corpus.services.audio import is_audible_whole, open_audio, read_audio
from corpus.services.cuts import segment_cuts
from corpus.services.hours import with_totals
from corpus.services.publishing import turn_records
from voxloom.jobs.api.conventions import as_parameters, from_query
from voxloom.jobs.api.records import Hours, Records, Seconds


class Record(serializers.ModelSerializer):  # type: ignore[type-arg]
    corpus = serializers.CharField(source="corpus.name")


class WithTotals(Record):
    segments = serializers.IntegerField(source="good_segments")
    hours = Hours(source="good_samples")


class CorpusSerializer(WithTotals):
    corpus = None  # type: ignore[assignment]

    class Meta:
        model = Corpus
        fields = ("id", "name", "language", "licence", "source", "segments", "hours", "created_at")


class CorpusManifest(ManifestOptions, filters.SegmentChoice):
    pass


class Corpora(Records):
    queryset = with_totals(Corpus.objects.defer("roster"))
    serializer_class = CorpusSerializer
    filters = filters.CorpusFilter
    permissions: ClassVar = {"manifest": ["corpus.view_segment"], "turns": ["corpus.view_turn"]}

    @extend_schema(parameters=as_parameters(CorpusManifest), responses=MANIFEST)
    @action(detail=True)
    def manifest(self, request: Request, pk: str) -> HttpResponseBase:
        """Its usable segments."""
        options, base = from_query(CorpusManifest, request), request.build_absolute_uri(reverse("segment-list"))
        cuts = segment_cuts(options.narrow(Segment.objects.usable().filter(corpus=self.get_object())))
        return stream_manifest(cuts, options, lambda cut: f"{base}{cut.supervisions[0].segment_id}/audio/")

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.STR})
    @action(detail=True)
    def turns(self, request: Request, pk: str) -> HttpResponseBase:
        """Its text corpus, as JSON Lines."""
        return stream_lines(turns.lines(turn_records(self.get_object(), pseudonymise=False)[1]), "application/jsonl")


class SpeakerSerializer(WithTotals):
    class Meta:
        model = Speaker
        exclude = ("words", "imported")


class Speakers(Records):
    queryset = with_totals(Speaker.objects.select_related("corpus").defer("words", "corpus__roster"))
    serializer_class = SpeakerSerializer
    filters = filters.SpeakerFilter


class SessionSerializer(WithTotals):
    class Meta:
        model = Session
        exclude = ("words", "read_with", "front_matter")


class Sessions(Records):
    queryset = with_totals(Session.objects.select_related("corpus").defer("words", "front_matter", "corpus__roster"))
    serializer_class = SessionSerializer
    filters = filters.SessionFilter


class RecordingSerializer(Record):
    media_root = serializers.CharField(source="root.name")
    duration = Seconds(source="length")
    audio = serializers.HyperlinkedIdentityField("recording-audio")

    class Meta:
        model = Recording
        exclude = ("length", "modified_ns", "root")


class Recordings(Records):
    queryset = Recording.objects.select_related("corpus", "root").defer("corpus__roster")
    serializer_class = RecordingSerializer
    filters = filters.RecordingFilter
    permissions: ClassVar = {"audio": [LISTEN]}

    @extend_schema(responses=WAV)
    @action(detail=True)
    def audio(self, request: Request, pk: str) -> HttpResponseBase:
        """The whole of it, at 16 kHz. Ask for a Range."""
        if not is_audible_whole(recording := self.get_object()):
            raise WithdrawnError
        with open_audio(recording.source) as pcm:
            return play(request, pcm.length, functools.partial(read_audio, recording.source))


class TurnSerializer(Record):
    corpus = serializers.CharField(source="session.corpus.name")
    speaker = serializers.CharField(source="speaker.name", allow_null=True)
    speaker_id = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Turn
        exclude = ("words",)


class Turns(Records):
    queryset = Turn.objects.select_related("session__corpus", "speaker").only(
        "order", "label", "role", "text", "notes", "session__corpus__name", "speaker__name"
    )
    serializer_class = TurnSerializer
    filters = filters.TurnFilter


class AlignmentSummary(serializers.ModelSerializer):  # type: ignore[type-arg]
    class Meta:
        model = Alignment
        exclude: tuple[str, ...] = ("word_times", "drafts", "losses")


class AlignmentDetail(AlignmentSummary):
    losses = serializers.SerializerMethodField()

    class Meta(AlignmentSummary.Meta):
        exclude = ("word_times", "drafts")

    def get_losses(self, alignment: Alignment) -> list[dict[str, Any]]:
        seconds = Seconds().to_representation
        return [loss | {"span": loss["span"] and list(map(seconds, loss["span"]))} for loss in alignment.losses]


class Alignments(Records):
    queryset = Alignment.objects.defer("word_times", "losses")
    filters = filters.AlignmentFilter

    def get_serializer_class(self) -> type[AlignmentSummary]:
        return AlignmentSummary if self.action == "list" else AlignmentDetail
