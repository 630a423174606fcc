"""Trained models, their curves, evaluations, hypotheses and comparisons."""

from typing import ClassVar

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from training import filters
from training.models import Evaluation, Hypothesis, Point, TrainedModel
from training.options import CompareOptions
from training.services.comparing import compare_systems
from voxloom.jobs.api.conventions import as_parameters, from_query
from voxloom.jobs.api.records import Records, whole


class TrainedModels(Records):
    queryset = TrainedModel.objects.with_consent()
    serializer_class = whole(TrainedModel, folder=serializers.CharField(), has_lost_consent=serializers.BooleanField())
    filters = filters.TrainedModelFilter


class Points(Records):
    queryset = Point.objects.all()
    serializer_class = whole(Point)
    filters = filters.PointFilter


class Evaluations(Records):
    queryset = Evaluation.objects.select_related("dataset")
    serializer_class = whole(Evaluation, dataset_digest=serializers.CharField(source="dataset.digest"))
    filters = filters.EvaluationFilter
    permissions: ClassVar = {"compare": ["training.view_hypothesis"]}

    @extend_schema(parameters=as_parameters(CompareOptions), responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """As `voxloom compare` does."""
        return Response(compare_systems(from_query(CompareOptions, request)))


class Hypotheses(Records):
    queryset = Hypothesis.objects.all()
    serializer_class = whole(Hypothesis, text=serializers.CharField())
    filters = filters.HypothesisFilter


ROUTES = {"trained-models": TrainedModels, "points": Points, "evaluations": Evaluations, "hypotheses": Hypotheses}
