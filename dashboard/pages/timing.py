"""A timing to shape and to hear, and what a study found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.http import QueryDict

from corpus.models import Dataset
from corpus.models.segments import LISTEN
from dashboard import plots
from dashboard.parts import Column, Figure, Heading, Note, Player, Plot, Table, View
from dashboard.studies import add_study
from simulation.display import STATISTICS, numbers
from simulation.models import TimingProfile
from simulation.services.sampling import sample_of
from simulation.timing.measuring import SHAPE, TARGETS
from simulation.timing.profile import Profile
from simulation.timing.tilt import CENTRES, phi_of
from voxloom.speech.cuts import Cut


def fill(view: View) -> None:
    profile, theta, source = _controls(view)
    tilted = (base := profile.base).tilted(theta)
    columns = {"this timing": tilted.statistics(), "the base": base.statistics()} | {
        own.name: own.statistics for own in profile.corpora
    }
    rows = [
        {"name": STATISTICS[key][0]} | {f"{n}": own[key] for n, own in enumerate(columns.values())} for key in SHAPE
    ]
    view.add(
        Note(
            f"θ = {numbers(theta)}; φ = {numbers(phi_of(theta).tolist())}; "
            f"KL from the base {tilted.divergence_from(base):.3f} nats."
        ),
        Figure("density", "The density of δ", lambda: _densities(profile, theta), is_wide=True),
    )
    if not source:
        view.add(
            Note(
                "A sample is made of utterances that were simulated before. To hear one:",
                "voxloom simulate DATASET --name NEW --hours 1",
            )
        )
    elif view.user.has_perm("corpus.view_cut"):
        view.add(
            Figure("sample", "A sample conversation", lambda: _lanes(sample_of(source, profile, theta)), is_wide=True)
        )
        view.add(*[Player(f"sample.wav{view.url_with()}")] * view.user.has_perm(LISTEN))
    headings = [Column("name", ""), *(Column(str(n), name, ".3f") for n, name in enumerate(columns))]
    view.add(
        Table("statistics", "Statistics, before any overlap is clipped", headings, lambda: rows), Heading("Studies")
    )
    add_study(view)


def sample_for(query: QueryDict, user: Any) -> Cut | None:
    profile, theta, source = _controls(View(query, user))
    return sample_of(source, profile, theta) if source else None


def _controls(view: View) -> tuple[Profile, list[float], Dataset | None]:
    profiles = {row.name: row for row in TimingProfile.objects.order_by("id")}
    profile = profiles[view.choose("profile", "Profile", profiles)].fitted
    is_theta = view.choose("set", "Set by", {"statistics": "target statistics", "theta": "θ"}) == "theta"
    sources = {row.pk: row for row in Dataset.objects.filter(simulations__isnull=False).distinct()}
    source = sources[view.choose("source", "Utterances", sources)] if sources else None
    view.add(Note("Move a slider to redraw the density, and the sample with it."))
    if is_theta:
        bounds = zip("₁₂₃₄", profile.theta_box, strict=True)
        return (
            profile,
            [view.slide(f"theta{n}", f"θ{mark}", own, 0.05, 0) for n, (mark, own) in enumerate(bounds, 1)],
            source,
        )
    usual, bounds_of = profile.base.statistics(), dict(zip(TARGETS, profile.statistics_box, strict=True))
    targets = {name: view.slide(name, STATISTICS[name][0], bounds_of[name], 0.01, usual[name]) for name in TARGETS}
    return profile, profile.base.theta_for(profile.base.within_reach(targets)), source


def _densities(profile: Profile, theta: Sequence[float]) -> Plot:
    lines = {"this timing": (profile.base.tilted(theta), {"width": 3}), "the base": (profile.base, {"dash": "dash"})}
    lines |= {corpus.name: (corpus.density, {"width": 1}) for corpus in profile.corpora}
    traces = [
        plots.points(name, CENTRES.round(3).tolist(), own.heights.tolist(), (), "lines", line=line)
        for name, (own, line) in lines.items()
    ]
    low, high = lines["this timing"][0].quantiles(np.array([0.02, 0.98])).tolist()
    across = "δ (s): overlaps are below 0, and gaps above"
    return plots.plot(traces, across, "density (per s)", xaxis={"range": [min(low, -3), max(high, 4)]})


def _lanes(cut: Cut | None) -> Plot:
    stretches = plots.speakers_stretches(cut.supervisions if cut else ())
    return plots.lanes([(speaker, number, own) for number, (speaker, own) in enumerate(stretches.items())])
