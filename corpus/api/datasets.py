"""Datasets and their cuts."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.api.manifests import MANIFEST, ManifestOptions, stream_manifest
from corpus.api.playing import WAV, WithdrawnError, play_cut
from corpus.filters import CutFilter, DatasetFilter, Split
from corpus.formats.columns import turns_of
from corpus.models import Cut, Dataset
from corpus.models.segments import LISTEN
from corpus.services.comparing import compare_datasets
from corpus.services.cuts import frozen_cuts
from corpus.services.reports import dataset_report
from voxloom.jobs.api.conventions import as_parameters, from_query
from voxloom.jobs.api.records import Records, Seconds
from voxloom.jobs.filtering import Id
from voxloom.jobs.registry import Options
from voxloom.speech.spans import to_seconds


class DatasetSerializer(serializers.ModelSerializer):  # type: ignore[type-arg]
    corpora = serializers.SlugRelatedField(slug_field="name", many=True, read_only=True)  # type: ignore[var-annotated]
    has_lost_consent = serializers.BooleanField()
    hours = serializers.FloatField(source="shown.hours")
    licence = serializers.CharField(source="shown.licence")
    splits = serializers.DictField(source="shown.splits")
    rules = serializers.ListField(source="shown.rules")
    notes = serializers.ListField(source="shown.notes", child=serializers.CharField())

    class Meta:
        model = Dataset
        exclude = ("fingerprint", "report", "speakers")


class DatasetManifest(ManifestOptions):
    split: Split
    """One must be named, so that test data is not taken for training by mistake."""


class Comparison(Options):
    to: Id
    """The later dataset."""


class Datasets(Records):
    queryset = Dataset.objects.with_consent().prefetch_related("corpora")
    serializer_class = DatasetSerializer
    filters = DatasetFilter
    permissions: ClassVar = {"manifest": ["corpus.view_cut"], "compare": ["corpus.view_cut"]}

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        for dataset in rows:
            dataset.shown = dataset_report(dataset)
        return rows

    @extend_schema(parameters=as_parameters(DatasetManifest), responses=MANIFEST)
    @action(detail=True)
    def manifest(self, request: Request, pk: str) -> HttpResponseBase:
        """The cuts of one split, less those of anyone who no longer consents."""
        options, base = from_query(DatasetManifest, request), request.build_absolute_uri(reverse("cut-list"))
        cuts = frozen_cuts(self.get_object().cuts.usable().filter(split=options.split))
        return stream_manifest(cuts, options, lambda cut: f"{base}{cut.cut_id}/audio/")

    @extend_schema(parameters=as_parameters(Comparison), responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """What was added, removed, moved and changed."""
        later = get_object_or_404(Dataset, pk=from_query(Comparison, request).to)
        return Response(compare_datasets(self.get_object(), later))


class CutSerializer(serializers.ModelSerializer):  # type: ignore[type-arg]
    offset, duration = Seconds(), Seconds(source="length")
    text = serializers.CharField(source="value.text", help_text="With <sc> at each change of speaker.")
    texts_by_speaker = serializers.DictField(source="value.texts_by_speaker", child=serializers.CharField())
    tracks, supervisions = serializers.SerializerMethodField(), serializers.SerializerMethodField()
    audio = serializers.URLField(source="audio_url")

    class Meta:
        model = Cut
        exclude = ("length",)

    def get_tracks(self, cut: Cut) -> list[dict[str, Any]]:
        names = "recording", "start", "end", "offset", "gain_db", "speed"
        return [dict(zip(names, [row[0], *map(to_seconds, row[1:4]), *row[4:]], strict=True)) for row in cut.tracks]

    def get_supervisions(self, cut: Any) -> list[dict[str, Any]]:
        stored = ({key: value for key, value in part.items() if key != "span"} for part in cut.supervisions)
        return [part | turn for part, turn in zip(stored, turns_of(cut.value), strict=True)]


class Cuts(Records):
    queryset = Cut.objects.all()
    serializer_class = CutSerializer
    filters = CutFilter
    permissions: ClassVar = {"audio": [LISTEN]}

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        base = self.request.build_absolute_uri(reverse("cut-list"))
        for row in rows:
            row.audio_url, row.value = f"{base}{row.pk}/audio/", row.without_audio
        return rows

    @extend_schema(responses=WAV)
    @action(detail=True)
    def audio(self, request: Request, pk: str) -> HttpResponseBase:
        """As a 16 kHz WAV. Range is honoured."""
        if not (cuts := list(frozen_cuts(Cut.objects.filter(pk=self.get_object().pk).audible()))):
            raise WithdrawnError
        return play_cut(request, cuts[0])
