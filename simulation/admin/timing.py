import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.template.loader import render_to_string

from corpus.admin.pages import CorpusRecordAdmin, links, table, tables
from simulation import display
from simulation.filters import ConfigFilter
from simulation.models import TimingConfig, TimingProfile
from voxloom.jobs.colours import COLOURS
from voxloom.jobs.filtering import NameFilter
from voxloom.jobs.records import link

if TYPE_CHECKING:
    from simulation.timing.tilt import Density


@admin.register(TimingProfile)
class ProfileAdmin(CorpusRecordAdmin):
    list_display = ("name", "corpora", "go_to")
    filters = NameFilter
    fields = ("go_to", "densities", "statistics", "fit", "credit", "run")

    @admin.display(description="corpora")
    def corpora(self, profile: TimingProfile) -> str:
        return ", ".join(corpus["name"] for corpus in profile.figures["corpora"])

    @admin.display(description="go to")
    def go_to(self, profile: TimingProfile) -> str:
        return links(
            *(link(kind.capitalize(), "jobs_run_start", kind, profile=profile) for kind in ("simulate", "study"))
        )

    @admin.display(description="densities")
    def densities(self, profile: TimingProfile) -> str:
        fitted = profile.fitted
        return _chart({"the base": fitted.base} | {corpus.name: corpus.density for corpus in fitted.corpora})

    @admin.display(description="statistics")
    def statistics(self, profile: TimingProfile) -> str:
        return table(display.statistics_rows({own["name"]: own["statistics"] for own in profile.figures["corpora"]}))

    @admin.display(description="fit")
    def fit(self, profile: TimingProfile) -> str:
        return tables(display.profile_tables(profile.figures))

    @admin.display(description="credit")
    def credit(self, profile: TimingProfile) -> str:
        return str(profile.figures["credit"])


@admin.register(TimingConfig)
class ConfigAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "profile", "simulator", "summary", "go_to")
    list_select_related = ("profile",)
    filters = ConfigFilter
    fields = ("go_to", "density", "induced", "theta", "phi", "profile", "simulator")

    @admin.display(description="statistics")
    def summary(self, config: TimingConfig) -> str:
        return "overlap rate {overlap_rate:.2f}, gap {mean_gap_s:.2f} s, overlap {mean_overlap_s:.2f} s".format_map(
            config.statistics
        )

    @admin.display(description="go to")
    def go_to(self, config: TimingConfig) -> str:
        again = {"profile": config.profile, "simulator": config.simulator, "theta": ",".join(map(str, config.theta))}
        return links(
            link("Simulations", "simulation_simulation_changelist", config=config.pk),
            link("Simulate", "jobs_run_start", "simulate", **again),
        )

    @admin.display(description="density")
    def density(self, config: TimingConfig) -> str:
        return _chart({"the base": (base := _base_of(config)), "tilted": base.tilted(config.theta)})

    @admin.display(description="statistics")
    def induced(self, config: TimingConfig) -> str:
        return table(display.statistics_rows({"Tilted": config.statistics, "The base": _base_of(config).statistics()}))


def _base_of(config: Any) -> "Density":
    from simulation.conversations.drawing import Timer

    return Timer.of(config.profile.fitted, config.simulator).base


def _chart(densities: Mapping[str, "Density"]) -> str:
    """It shows where any of them has more than a hundredth of its mass."""
    import numpy as np

    from simulation.timing.tilt import CENTRES

    reach = np.concatenate([density.quantiles(np.array([0.01, 0.99])) for density in densities.values()])
    first, last = int(np.floor(min(reach.min(), -1))), int(np.ceil(max(reach.max(), 1)))
    top, shown = max(density.heights.max() for density in densities.values()), (first < CENTRES) & (last > CENTRES)

    def across(seconds: float) -> str:
        return f"{50 + 630 * (seconds - first) / (last - first):.1f}"

    curves = [
        (
            name,
            colour,
            " ".join(
                f"{across(x)},{230 - 210 * y / top:.1f}"
                for x, y in zip(CENTRES[shown], own.heights[shown], strict=True)
            ),
        )
        for (name, own), colour in zip(densities.items(), itertools.cycle(COLOURS), strict=False)
    ]
    ticks = [(across(seconds), seconds) for seconds in range(first, last + 1)]
    context = {"curves": curves, "ticks": ticks, "zero": across(0), "top": f"{top:.2f}"}
    return render_to_string("simulation/densities.html", context)
