"""The filters of the list of runs."""

from typing import Annotated

from voxloom.jobs.filtering import By, Filter, Id, Text
from voxloom.jobs.models import QUEUES, Run
from voxloom.jobs.registry import Offering, all_jobs


class RunFilter(Filter):
    state: Annotated[Text, By("state"), Offering(lambda: Run.State.values)] = ""
    kind: Annotated[Text, By("kind"), Offering(all_jobs)] = ""
    queue: Annotated[Text, By("queue"), Offering(lambda: QUEUES)] = ""
    parent: Annotated[Id | None, By("parent")] = None
    """The run whose steps these are."""
