from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from corpus.admin.pages import CorpusRecordAdmin, links, paragraphs, tables
from simulation import display
from simulation.filters import TrialFilter
from simulation.models import Study, Trial
from training.display import percent
from voxloom.jobs.filtering import NameFilter
from voxloom.jobs.queueing import cancel
from voxloom.jobs.records import CONTROL_RUNS, link, link_to_dashboard
from voxloom.speech.errors import VoxloomError


@admin.register(Study)
class StudyAdmin(CorpusRecordAdmin):
    list_display = ("name", "profile", "standing", "go_to")
    list_select_related = ("profile", "run")
    filters = NameFilter
    actions = ("pause",)
    fields = ("go_to", "standing", "summary", "figures", "profile", "options", "run")

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(CONTROL_RUNS)

    @admin.action(description="Pause", permissions=["control"])
    def pause(self, request: HttpRequest, studies: QuerySet[Study]) -> None:
        for study in studies:
            try:
                cancel(study.run)
            except VoxloomError as error:
                messages.warning(request, f"{study}: {error}.")

    @admin.display(description="state")
    def standing(self, study: Study) -> str:
        done = sum(trial["state"] == Trial.State.DONE for trial in study.report.get("trials", ()))
        state = "external" if study.options["external"] else study.run.state.replace("cancelled", "paused")
        return f"{state}; trials scored: {done}"

    @admin.display(description="go to")
    def go_to(self, study: Study) -> str:
        return links(
            link_to_dashboard("timing", study=study.pk, profile=study.profile.name),
            link("Trials", "simulation_trial_changelist", study=study.pk),
            link("Go on, or extend it", "jobs_run_start", "study", name=study.name, trials=study.options["trials"]),
        )

    @admin.display(description="summary")
    def summary(self, study: Study) -> str:
        return paragraphs(display.study_lines(study.report) if study.report else ["No trial has ended yet."])

    @admin.display(description="analysis")
    def figures(self, study: Study) -> str:
        return tables(display.study_tables(study.report) if study.report else [])


@admin.register(Trial)
class TrialAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "study", "kind", "config", "state", "dev_error", "model")
    list_select_related = ("study", "config", "model")
    filters = TrialFilter
    fields = (
        "study",
        "kind",
        "seed",
        "state",
        "error",
        "config",
        "targets",
        "scores",
        "placed",
        "model",
        "evaluations",
    )

    @admin.display(description="dev scWER")
    def dev_error(self, trial: Trial) -> str:
        return percent(trial.scores.get("dev", {}).get("scwer"))

    @admin.display(description="statistics")
    def placed(self, trial: Trial) -> str:
        return tables([display.statistics_rows({"Placed": trial.statistics})])
