from typing import Any

from django.contrib import admin

from augmentation import display
from augmentation.filters import AugmentationFilter
from augmentation.models import Ablation, Augmentation
from corpus.admin.pages import CorpusRecordAdmin, links, paragraphs, table, tables
from voxloom.jobs.filtering import NameFilter
from voxloom.jobs.records import link, link_to_dashboard, link_to_start


@admin.register(Augmentation)
class AugmentationAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "source", "clips", "made_by", "go_to")
    list_select_related = ("dataset", "source")
    sortable_by = ()
    filters = AugmentationFilter
    fields = ("go_to", "dataset", "source", "summary", "figures", "run")

    @admin.display(description="synthetic clips")
    def clips(self, row: Augmentation) -> str:
        return f"{row.report['synthetic_cuts']:,} of {row.report['tried']:,} tried"

    @admin.display(description="made by")
    def made_by(self, row: Augmentation) -> str:
        return " + ".join(filter(None, [row.report["llm"], row.report["tts"]]))

    @admin.display(description="go to")
    def go_to(self, row: Augmentation) -> str:
        return links(
            link("Hear the clips", "augmentation_syntheticutterance_changelist", augmentation=row.pk),
            link("Train", "jobs_run_start", "train", dataset=row.dataset),
            link("Ablate", "jobs_run_start", "ablate", dataset=row.source),
        )

    @admin.display(description="summary")
    def summary(self, row: Augmentation) -> str:
        return paragraphs(display.augmentation_lines(row.report))

    @admin.display(description="figures")
    def figures(self, row: Augmentation) -> str:
        return tables(display.augmentation_tables(row.report))


@admin.register(Ablation)
class AblationAdmin(CorpusRecordAdmin):
    list_display = ("name", "dataset", "conditions", "go_to")
    list_select_related = ("dataset",)
    filters = NameFilter
    fields = ("go_to", "scores", "summary", "dataset", "run")

    @admin.display(description="conditions scored")
    def conditions(self, ablation: Any) -> int:
        return len(ablation.report["rows"]) if ablation.report else 0

    @admin.display(description="go to")
    def go_to(self, ablation: Ablation) -> str:
        return links(
            link_to_dashboard("augmentation", ablation=ablation.pk),
            link_to_start("Go on, or add to it", "ablate", ablation.options),
        )

    @admin.display(description="scores")
    def scores(self, ablation: Ablation) -> str:
        return table(display.ablation_rows(ablation.report)) if ablation.report else "It is not finished."

    @admin.display(description="summary")
    def summary(self, ablation: Ablation) -> str:
        return paragraphs(
            [*display.ablation_lines(ablation.report), *ablation.report["notes"]] if ablation.report else []
        )
