"""Stored profiles, and the θ that were used with them."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection

from simulation.models import TimingConfig, TimingProfile
from simulation.timing import DEFAULT_PROFILE, SHIPPED
from voxloom.speech.errors import VoxloomError


def create_default_profile(**signal: Any) -> None:
    """One that is already there stays, since datasets were made with it."""
    if TimingProfile._meta.db_table in connection.introspection.table_names():
        TimingProfile.objects.get_or_create(
            name=DEFAULT_PROFILE, defaults={"figures": json.loads(SHIPPED.read_bytes())}
        )


def profile_named(name: str) -> TimingProfile:
    if profile := TimingProfile.objects.filter(name=name).first():
        return profile
    known = ", ".join(TimingProfile.objects.values_list("name", flat=True)[:20])
    raise VoxloomError(
        f"there is no timing profile named {name!r}; fit one with `voxloom timing`, or name one of: {known}"
    )


def config_for(profile: TimingProfile, simulator: Any, theta: Sequence[float]) -> TimingConfig:
    from simulation.conversations.drawing import Timer
    from simulation.timing.tilt import phi_of

    density = (base := Timer.of(profile.fitted, simulator).base).tilted(theta)
    found = {
        "phi": phi_of(theta).round(9).tolist(),
        "statistics": density.statistics() | {"divergence": density.divergence_from(base)},
    }
    return TimingConfig.objects.get_or_create(profile=profile, simulator=simulator, theta=list(theta), defaults=found)[
        0
    ]
