"""What a job is. Each app declares its own in `jobs.py`."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from voxloom.jobs.models import CPU
from voxloom.jobs.progress import Progress
from voxloom.jobs.wording import printable
from voxloom.speech.errors import VoxloomError

FROM_WEB = "from_web"
"""The validation context of options that came in a request, whose paths cannot be trusted."""

LONGEST_TEXT, MOST_VALUES = 100_000, 1000
"""In one option of a request. An option may have a lower limit of its own."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Options(BaseModel):
    """A job's options. Its flags, its admin form and the record on its Run all come from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _is_storable(cls, value: Any) -> Any:
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, str) and _UNSTORABLE.search(part):
                raise ValueError("it holds a character that is not text")
        return value

    @field_validator("*", mode="before")
    @classmethod
    def _is_within_limits(cls, value: Any, info: ValidationInfo) -> Any:
        if info.context == FROM_WEB:
            if len(parts := value if isinstance(value, list) else [value]) > MOST_VALUES:
                raise ValueError(f"give at most {MOST_VALUES:,} values")
            if any(isinstance(part, str) and len(part) > LONGEST_TEXT for part in parts):
                raise ValueError(f"give at most {LONGEST_TEXT:,} characters")
        return value

    @classmethod
    def offered(cls) -> dict[str, FieldInfo]:
        """The options that a person may give."""
        return {name: field for name, field in cls.model_fields.items() if Internal not in field.metadata}


class Positional:
    """Marks an option that is given on the command line without a flag."""


class Internal:
    """Marks an option that Voxloom sets itself."""


@dataclass(frozen=True, slots=True)
class Offering:
    """Gives an option a menu in forms."""

    choices: Callable[[], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Suggesting:
    """Gives an option a list to pick from in forms, while it takes other values too."""

    choices: Callable[[], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Outcome:
    report: dict[str, Any]
    problems: Sequence[str] = ()
    """Inputs that could not be used, while the rest were."""

    @classmethod
    def with_problems(cls, report: dict[str, Any], problems: Iterable[object]) -> "Outcome":
        return cls(report, [printable(str(problem)) for problem in problems])


@dataclass(frozen=True, slots=True)
class Needs:
    """What a job asks of the worker that takes it."""

    queue: str = CPU
    folders: Collection[Path | str] = ()
    model: str = ""
    lack: str = ""
    """Why it could not run now. It may still be queued behind another run, which may make what is lacking."""


@dataclass(frozen=True, slots=True)
class Job[O: Options]:
    kind: str
    options: type[O]
    run: Callable[[O, Progress], Outcome]
    needs: Callable[[O], Needs] = lambda options: Needs()
    is_step: bool = False
    """Other jobs start it, and it has no form of its own."""


_JOBS: dict[str, Job[Any]] = {}


def job[O: Options](
    needs: Callable[[O], Needs], *, is_step: bool = False
) -> Callable[[Callable[[O, Progress], Outcome]], Job[O]]:
    """Declare `run(options, progress)` as the job of that name."""

    def declare(run: Callable[[O, Progress], Outcome]) -> Job[O]:
        _JOBS[run.__name__] = declared = Job(run.__name__, get_type_hints(run)["options"], run, needs, is_step)
        return declared

    return declare


def all_jobs() -> dict[str, Job[Any]]:
    autodiscover_modules("jobs")
    return dict(_JOBS)


def job_named(kind: str) -> Job[Any]:
    if found := all_jobs().get(kind):
        return found
    raise VoxloomError(f"this Voxloom has no job named {kind!r}; install the same version on every host")
