"""Timing profiles and configs, simulations, studies and trials."""

from typing import ClassVar

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.api.playing import WAV, WithdrawnError, play_cut
from corpus.models.segments import LISTEN
from simulation import filters
from simulation.models import Simulation, Study, TimingConfig, TimingProfile, Trial
from simulation.options import TrialResult
from simulation.services.conversations import conversation_of
from voxloom.jobs.api.conventions import as_parameters, from_query, parsed
from voxloom.jobs.api.records import Records, whole
from voxloom.jobs.filtering import NameFilter, Text
from voxloom.jobs.records import START_JOBS
from voxloom.jobs.registry import Options

TrialSerializer = whole(
    Trial,
    **{
        name: serializers.ListField(child=serializers.FloatField(), source=f"config.{name}", allow_null=True)
        for name in ("theta", "phi")
    },
)


class WhichConversation(Options):
    conversation: Text = ""
    """Its name, as its cuts give it (default: the first)."""


class Profiles(Records):
    queryset = TimingProfile.objects.all()
    serializer_class = whole(TimingProfile)
    filters = NameFilter


class Configs(Records):
    queryset = TimingConfig.objects.all()
    serializer_class = whole(TimingConfig)
    filters = filters.ConfigFilter


class Simulations(Records):
    queryset = Simulation.objects.all()
    serializer_class = whole(Simulation)
    filters = filters.SimulationFilter
    permissions: ClassVar = {"audio": [LISTEN]}

    @extend_schema(parameters=as_parameters(WhichConversation), responses=WAV)
    @action(detail=True)
    def audio(self, request: Request, pk: str) -> HttpResponseBase:
        """One whole conversation, as a 16 kHz WAV. Range is honoured."""
        if not (found := conversation_of(self.get_object(), from_query(WhichConversation, request).conversation)):
            raise NotFound("It has no conversation of that name.")
        if not found.is_audible:
            raise WithdrawnError
        return play_cut(request, found.whole)


class Studies(Records):
    queryset = Study.objects.all()
    serializer_class = whole(Study)
    filters = NameFilter
    permissions: ClassVar = {"ask": [START_JOBS]}

    @extend_schema(request=None, responses={201: TrialSerializer})
    @action(detail=True, methods=["post"])
    def ask(self, request: Request, pk: str) -> Response:
        """The next timing to try, for a study that is `external`. Several may be under way at once."""
        from simulation.services.external import ask

        return Response(TrialSerializer(ask(self.get_object())).data, status.HTTP_201_CREATED)


class Trials(Records):
    queryset = Trial.objects.select_related("config").prefetch_related("evaluations")
    serializer_class = TrialSerializer
    filters = filters.TrialFilter
    permissions: ClassVar = {"tell": [START_JOBS]}

    @extend_schema(request=TrialResult, responses=TrialSerializer)
    @action(detail=True, methods=["post"])
    def tell(self, request: Request, pk: str) -> Response:
        """Report its scores, or why it has none."""
        from simulation.services.external import tell

        return Response(TrialSerializer(tell(self.get_object(), parsed(TrialResult, request.data))).data)


ROUTES = {
    "timing-profiles": Profiles,
    "timing-configs": Configs,
    "simulations": Simulations,
    "studies": Studies,
    "trials": Trials,
}
