"""The filters of each list, for the admin and the API."""

from typing import Annotated, Literal

from voxloom.jobs.filtering import By, Filter, Id, Text


class ConfigFilter(Filter):
    profile: Annotated[Text, By("profile__name")] = ""


class SimulationFilter(Filter):
    source: Annotated[Text, By("source__name")] = ""
    config: Annotated[Id | None, By("config")] = None
    search: Annotated[Text, By("dataset__name__icontains")] = ""


class TrialFilter(Filter):
    study: Annotated[Id | None, By("study")] = None
    state: Annotated[Literal["pending", "done", "failed"] | None, By("state")] = None
