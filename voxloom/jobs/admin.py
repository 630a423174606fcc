from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from voxloom.jobs import queueing
from voxloom.jobs.commands import result_text
from voxloom.jobs.flags import is_list
from voxloom.jobs.forms import JobForm
from voxloom.jobs.models import Run, Worker
from voxloom.jobs.reaping import reap_silent_runs
from voxloom.jobs.records import CONTROL_RUNS, START_JOBS, RecordAdmin, link
from voxloom.jobs.registry import Options, all_jobs
from voxloom.jobs.run_filters import RunFilter
from voxloom.jobs.status import place, statuses
from voxloom.speech.errors import VoxloomError

_MOST_MADE = 5
_ORDERS: dict[str, Callable[[Run], None]] = {"cancel": queueing.cancel, "retry": queueing.retry}


@admin.register(Run)
class RunAdmin(RecordAdmin):
    list_display = ("__str__", "subject", "standing", "doing", "done", "where", "created_at")
    filters = RunFilter
    list_before_template = "jobs/start_links.html"
    change_form_outer_before_template = "jobs/live_frame.html"
    actions = ("cancel", "retry")
    fields = ("options", "parent", "after", "queue", "gpus", "created_at")

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(CONTROL_RUNS)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.defer("log", "result")

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("start/<slug:kind>/", guarded(self.start_view), name="jobs_run_start"),
            path("<int:pk>/live/", guarded(self.live_view), name="jobs_run_live"),
            path("<int:pk>/order/", guarded(require_POST(self.order_view)), name="jobs_run_order"),
            *super().get_urls(),
        ]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        reap_silent_runs()
        listing = super().get_changelist_instance(request)
        found = statuses(listing.result_list)
        for run in listing.result_list:
            run.status = found[run.pk]
        listing.startable = [kind for kind, job in all_jobs().items() if not job.is_step]
        return listing

    @admin.display(description="state", ordering="state")
    def standing(self, run: Any) -> str:
        return str(run.status.state_of(run).label)

    @admin.display(description="doing")
    def doing(self, run: Any) -> str:
        return str(run.status.doing)

    @admin.display(description="done")
    def done(self, run: Any) -> str:
        return str(run.status.progress_words)

    @admin.display(description="where")
    def where(self, run: Run) -> str:
        return place(run)

    @admin.action(description="Cancel", permissions=["control"])
    def cancel(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self._order(request, "cancel", runs)

    @admin.action(description="Retry", permissions=["control"])
    def retry(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self._order(request, "retry", runs)

    def start_view(self, request: HttpRequest, kind: str) -> HttpResponse:
        job = all_jobs().get(kind)
        if not request.user.has_perm(START_JOBS):
            raise PermissionDenied
        if not job or job.is_step:
            raise Http404
        form = JobForm(job.options, request.POST or None, initial=_suggested(job.options, request))
        if form.is_valid():
            try:
                run = queueing.enqueue(job, form.options, gpus=form.cleaned_data["gpus"] or 1)
                return redirect("admin:jobs_run_change", run.pk)
            except VoxloomError as error:
                form.add_error(None, str(error))
        context = {"title": f"Start: {kind}", "form": form, "opts": self.opts}
        context |= {"reads_files": "is_from_web" in job.options.model_fields, "media": settings.VOXLOOM_MEDIA}
        return render(request, "jobs/start.html", self.admin_site.each_context(request) | context)

    def live_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        reap_silent_runs()
        run = get_object_or_404(Run, pk=pk)
        context = {
            "run": run,
            "status": (status := statuses([run])[pk]),
            "state": status.state_of(run).label,
            "place": place(run),
            "steps": run.children.count(),
            "result": run.result and result_text(run.kind, run.result, width=130),
            "made": run.result and list(self._made(request, run)),
            "may_control": self.has_control_permission(request),
        }
        return HttpResponse(render_to_string("jobs/live.html", context, request))

    def order_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_control_permission(request):
            raise PermissionDenied
        if (order := request.POST.get("order", "")) in _ORDERS:
            self._order(request, order, [get_object_or_404(Run, pk=pk)])
        return redirect(reverse("admin:jobs_run_change", args=[pk]))

    def _made(self, request: HttpRequest, run: Run) -> Iterator[tuple[str, str, str]]:
        """The kind of each record that it made, a link to it, and the links to what may follow."""
        for model in filter(self.admin_site.is_registered, apps.get_models()):
            page = self.admin_site.get_model_admin(model)
            if hasattr(page, "go_to") and page.has_view_permission(request):
                for row in page.outcomes_of(request, run)[:_MOST_MADE]:
                    own = link(row, f"{page.opts.app_label}_{page.opts.model_name}_change", row.pk)
                    yield page.opts.verbose_name, own, page.go_to(row)

    def _order(self, request: HttpRequest, order: str, runs: Iterable[Run]) -> None:
        for run in runs:
            try:
                _ORDERS[order](run)
                self.log_change(request, run, order)
            except VoxloomError as error:
                messages.warning(request, str(error))


def _suggested(options: type[Options], request: HttpRequest) -> dict[str, Any]:
    """A link to the form may fill some of it in."""
    fields = options.offered()
    return {
        name: values if is_list(fields[name].annotation) else values[-1]
        for name, values in request.GET.lists()
        if name in fields and values != ["False"]
    }


@admin.register(Worker)
class WorkerAdmin(RecordAdmin):
    list_display = fields = ("host", "queues", "devices", "threads", "unseen", "heartbeat_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Worker]:
        return Worker.objects.alive()
