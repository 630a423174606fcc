"""The filters of each list, for the admin and the API."""

from typing import Annotated

from django.db.models import Q

from corpus.filters import Split
from voxloom.jobs.filtering import By, Filter, Id, Text, YesNo, whether


class TrainedModelFilter(Filter):
    dataset: Annotated[Text, By("dataset__name")] = ""
    finished: Annotated[YesNo | None, whether(Q(report__isnull=False))] = None
    search: Annotated[Text, By("name__icontains")] = ""


class PointFilter(Filter):
    model: Annotated[Id | None, By("model")] = None


class EvaluationFilter(Filter):
    dataset: Annotated[Text, By("dataset__name")] = ""
    split: Annotated[Split | None, By("split")] = None
    normaliser: Annotated[Text, By("normaliser__startswith")] = ""
    model: Annotated[Id | None, By("model")] = None
    search: Annotated[Text, By("system__icontains")] = ""


class HypothesisFilter(Filter):
    evaluation: Annotated[Id | None, By("evaluation")] = None
    cut: Annotated[Id | None, By("cut")] = None
    min_errors: Annotated[Id | None, By("errors__gte")] = None
