"""Random samples, and the history of changes."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.filters import ChangeFilter, SegmentFilter
from corpus.models import Change, Sample
from corpus.services import history, reviewing
from voxloom.jobs.api.conventions import parsed
from voxloom.jobs.api.records import Records

_SHOWN = 100


class SampleDraw(reviewing.SampleSize):
    filters: SegmentFilter = SegmentFilter()


class SampleSummary(serializers.ModelSerializer):  # type: ignore[type-arg]
    class Meta:
        model = Sample
        fields = "__all__"


class SampleDetail(SampleSummary):
    estimate = serializers.SerializerMethodField(help_text="The share that is wrong, with its 95% Wilson interval.")
    to_review = serializers.SerializerMethodField()

    def get_estimate(self, sample: Sample) -> dict[str, Any]:
        return asdict(reviewing.estimate(sample))

    def get_to_review(self, sample: Sample) -> list[int]:
        return reviewing.still_to_review(sample)


class Samples(Records):
    queryset = Sample.objects.all()
    permissions: ClassVar = {"create": ["corpus.add_sample"]}

    def get_serializer_class(self) -> type[SampleSummary]:
        return SampleSummary if self.action == "list" else SampleDetail

    @extend_schema(request=SampleDraw, responses={201: SampleDetail})
    def create(self, request: Request) -> Response:
        """Draw from the kept segments that nobody has reviewed."""
        asked = parsed(SampleDraw, request.data)
        sample = reviewing.draw_sample(asked.filters, size=asked.size, user=request.user)
        return Response(SampleDetail(sample).data, status.HTTP_201_CREATED)


class ChangeSummary(serializers.ModelSerializer):  # type: ignore[type-arg]
    action = serializers.CharField(source="__str__")
    user = serializers.CharField(source="author", allow_null=True)

    class Meta:
        model = Change
        fields: tuple[str, ...] = ("id", "action", "user", "created_at")


class ChangeDetail(ChangeSummary):
    differences = serializers.SerializerMethodField(help_text=f"For up to {_SHOWN} rows of each kind.")

    class Meta(ChangeSummary.Meta):
        fields = (*ChangeSummary.Meta.fields, "differences")

    def get_differences(self, change: Change) -> list[dict[str, Any]]:
        return history.described(change, most=_SHOWN)


class Changes(Records):
    queryset = Change.objects.all()
    filters = ChangeFilter
    ordering = ("-created_at", "-id")
    lookup_value_regex = "[0-9a-f-]{36}"
    permissions: ClassVar = {"revert": []}

    def get_serializer_class(self) -> type[ChangeSummary]:
        return ChangeSummary if self.action == "list" else ChangeDetail

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        return history.with_authors(rows)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def revert(self, request: Request, pk: str) -> Response:
        """Put back what it changed, as a new change. It needs the permission to change those records."""
        if not request.user.has_perms(history.permissions_to_revert(change := self.get_object())):
            raise PermissionDenied
        return Response(ChangeDetail(self.prepared([Change.objects.get(pk=history.revert(change))])[0]).data)
