import itertools

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern

from corpus.admin.pages import CorpusRecordAdmin, links, table
from simulation import display
from simulation.filters import SimulationFilter
from simulation.models import Simulation
from simulation.services.conversations import conversation_of
from voxloom.jobs.colours import COLOURS
from voxloom.jobs.records import link
from voxloom.speech.spans import to_seconds


@admin.register(Simulation)
class SimulationAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "source", "config", "placed", "go_to")
    list_select_related = ("dataset", "source", "config")
    sortable_by = ()
    filters = SimulationFilter
    fields = ("go_to", "statistics", "config", "dataset", "source", "run")

    def get_urls(self) -> list[URLPattern]:
        return [self.page("<int:pk>/conversation/", self.conversation_view, "corpus.view_cut"), *super().get_urls()]

    def conversation_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        simulation = get_object_or_404(Simulation, pk=pk)
        if not (found := conversation_of(simulation, request.GET.get("conversation", "").replace("\0", ""))):
            raise Http404
        whole = found.whole
        speakers = dict.fromkeys((part.speaker_id, part.speaker) for part in whole.supervisions)
        colours = dict(zip(speakers, itertools.cycle(COLOURS), strict=False))
        turns = [
            {"part": part, "lane": list(speakers).index(who), "colour": colours[who], "at": to_seconds(part.span.start)}
            for part in whole.supervisions
            for who in [(part.speaker_id, part.speaker)]
        ]
        context = {"simulation": simulation, "conversation": found, "whole": whole, "turns": turns}
        context |= {
            "speakers": [(name, colour) for (_, name), colour in colours.items()],
            "seconds": to_seconds(whole.length),
        }
        return self.show(request, "simulation/conversation.html", title=whole.conversation, **context)

    @admin.display(description="placed")
    def placed(self, simulation: Simulation) -> str:
        return "{hours:,.2f} h, overlap rate {overlap_rate:.2f}".format_map(simulation.report["measured"])

    @admin.display(description="go to")
    def go_to(self, simulation: Simulation) -> str:
        return links(
            link("Conversations", "simulation_simulation_conversation", simulation.pk),
            link("Train", "jobs_run_start", "train", dataset=simulation.dataset),
        )

    @admin.display(description="statistics")
    def statistics(self, simulation: Simulation) -> str:
        return table(display.simulation_rows(simulation.report))
