"""Starting, watching and stopping jobs."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from voxloom.jobs import queueing
from voxloom.jobs.api.conventions import as_parameters, from_query, parsed
from voxloom.jobs.api.records import Records
from voxloom.jobs.filtering import Id
from voxloom.jobs.models import Run, Worker
from voxloom.jobs.reaping import reap_silent_runs
from voxloom.jobs.records import CONTROL_RUNS, START_JOBS
from voxloom.jobs.registry import Job, Options, all_jobs
from voxloom.jobs.run_filters import RunFilter
from voxloom.jobs.status import statuses


class RunSummary(serializers.ModelSerializer):  # type: ignore[type-arg]
    state = serializers.ChoiceField(Run.State.choices, source="standing")
    doing = serializers.CharField(source="status.doing")
    progress = serializers.FloatField(source="status.progress", allow_null=True)
    seconds_left = serializers.FloatField(source="status.seconds_left", allow_null=True)
    is_finished = serializers.BooleanField()

    class Meta:
        model = Run
        fields: tuple[str, ...] = (
            *("id", "kind", "options", "state", "is_finished", "doing", "progress", "seconds_left", "error", "parent"),
            *("queue", "attempt", "host", "devices", "created_at", "started_at", "finished_at"),
        )


class RunDetail(RunSummary):
    class Meta(RunSummary.Meta):
        fields = (*RunSummary.Meta.fields, "result", "log", "versions")


class Runs(Records):
    queryset = Run.objects.defer("log", "result")
    filters = RunFilter
    ordering = ("-id",)
    permissions: ClassVar = {"cancel": [CONTROL_RUNS], "retry": [CONTROL_RUNS]}

    def get_serializer_class(self) -> type[RunSummary]:
        return RunSummary if self.action == "list" else RunDetail

    def get_queryset(self) -> Any:
        reap_silent_runs()
        return super().get_queryset()

    def prepared(self, rows: Sequence[Any]) -> Sequence[Any]:
        return _with_statuses(rows)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """End it, with its steps and its processes."""
        queueing.cancel(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue it again. It goes on from where it stopped."""
        queueing.retry(self.get_object())
        return self.retrieve(request)


class WorkerSerializer(serializers.ModelSerializer):  # type: ignore[type-arg]
    class Meta:
        model = Worker
        fields = "__all__"


class Workers(Records):
    queryset = Worker.objects.alive()
    serializer_class = WorkerSerializer
    lookup_value_regex = "[0-9a-f-]{36}"


class Queueing(Options):
    gpus: int = Field(1, ge=1, le=1024)
    """How many each part on the gpu queue reserves."""
    after: list[Id] = []
    """Runs to wait for."""


class MayStartJobs(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.has_perm(START_JOBS)


def job_urls() -> list[URLPattern]:
    return [path(f"jobs/{kind}/", _starter(job).as_view()) for kind, job in all_jobs().items() if not job.is_step]


def _starter(job: Job[Any]) -> type[APIView]:
    class Start(APIView):
        permission_classes = (MayStartJobs,)

        @extend_schema(
            operation_id=f"start_{job.kind}",
            description=f"Queue `voxloom {job.kind}`, with the same options.",
            request=job.options,
            parameters=as_parameters(Queueing),
            responses={201: RunDetail},
        )
        def post(self, request: Request) -> Response:
            how = from_query(Queueing, request)
            run = queueing.enqueue(job, parsed(job.options, request.data), gpus=how.gpus, after=how.after)
            run.refresh_from_db()
            return Response(RunDetail(_with_statuses([run])[0]).data, status.HTTP_201_CREATED)

    return Start


def _with_statuses(runs: Sequence[Any]) -> Sequence[Any]:
    found = statuses(runs)
    for run in runs:
        run.status, run.standing = found[run.pk], found[run.pk].state_of(run)
    return runs
