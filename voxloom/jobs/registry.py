"""What a job is. Each app declares its own in `jobs.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel, ConfigDict

from voxloom.jobs.progress import Progress


class Options(BaseModel):
    """A job's options. Its flags and the record on its Run both come from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Positional:
    """Marks an option that is given on the command line without a flag."""


@dataclass(frozen=True, slots=True)
class Outcome:
    report: dict[str, Any]
    problems: Sequence[str] = ()
    """Inputs that could not be used, while the rest were."""


@dataclass(frozen=True, slots=True)
class Job[O: Options]:
    kind: str
    options: type[O]
    run: Callable[[O, Progress], Outcome]


_JOBS: dict[str, Job[Any]] = {}


def job[O: Options](run: Callable[[O, Progress], Outcome]) -> Job[O]:
    """Declare `run(options, progress)` as the job of that name."""
    _JOBS[run.__name__] = declared = Job(run.__name__, get_type_hints(run)["options"], run)
    return declared


def all_jobs() -> dict[str, Job[Any]]:
    autodiscover_modules("jobs")
    return dict(_JOBS)
