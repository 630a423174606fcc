"""Kinds of option that the corpus's jobs share, with their checks."""

import os
from pathlib import Path
from typing import Annotated

from django.conf import settings
from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo
from pydantic.json_schema import SkipJsonSchema

from corpus.models import Corpus, Dataset, MediaRoot
from corpus.reading.boundary import ANYWHERE, OUTSIDE, Boundary
from voxloom.jobs.registry import FROM_WEB, Internal, Suggesting
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import standard_code
from voxloom.speech.rules import parse_rule

MOST_SUGGESTED = 500

_LONGEST_PATH = 4096


def boundary(*, is_from_web: bool) -> Boundary:
    if not is_from_web:
        return ANYWHERE
    return Boundary([*settings.VOXLOOM_MEDIA, *MediaRoot.objects.values_list("path", flat=True)])


def _absolute(path: Path) -> Path:
    if len(str(path)) > _LONGEST_PATH:
        raise ValueError(f"a path has at most {_LONGEST_PATH:,} characters; check it")
    try:
        return path.expanduser().resolve()
    except (OSError, RuntimeError) as error:
        raise ValueError("this is not a path that can be followed") from error


def _source(path: Path, info: ValidationInfo) -> Path:
    path = _absolute(path)
    if not boundary(is_from_web=info.context == FROM_WEB).admits(path):
        raise ValueError(OUTSIDE)
    return path


def _target(path: Path, info: ValidationInfo) -> Path:
    if info.context != FROM_WEB:
        return _absolute(path)
    exports = settings.VOXLOOM_HOME / "exports"
    if exports not in (path := _absolute(exports / path)).parents:
        raise ValueError(f"give a name for a folder in {exports}")
    return path


def _is_path(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or name.lower().endswith((".nemo", ".yaml", ".yml")) or os.path.exists(name)


def _model_path(path: Path, info: ValidationInfo) -> Path:
    return path if (path := _absolute(path)).is_relative_to(settings.VOXLOOM_HOME / "models") else _source(path, info)


def _model(name: str, info: ValidationInfo) -> str:
    """A folder is made absolute, since a worker runs elsewhere."""
    prefix, colon, models = name.partition(":") if name.startswith("whisperx:") else ("", "", name)
    parts = [models] if not colon else models.split("+")
    folders = [str(_model_path(Path(part), info)) if _is_path(part) else part for part in parts]
    return prefix + colon + "+".join(folders)


def _language(code: str) -> str:
    try:
        return standard_code(code)
    except VoxloomError as error:
        raise ValueError(str(error).removeprefix(f"{code!r} is ")) from error


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("it may not hold control characters")
    return name


def _unversioned(name: str) -> str:
    if "@" in name:
        raise ValueError("a dataset's name may not hold @, which stands before a version; choose another")
    return name


def _encoding(name: str) -> str:
    try:
        b"a".decode(name or "ascii", "replace")
    except (LookupError, ValueError) as error:
        raise ValueError("no such encoding is known; give a name such as cp1250 or euc-kr") from error
    return name


def _rule(spelled: str) -> str:
    try:
        parse_rule(spelled)
    except VoxloomError as error:
        raise ValueError(str(error)) from error
    return spelled


CORPUS_NAMES = Suggesting(lambda: Corpus.objects.values_list("name", flat=True)[:MOST_SUGGESTED])
DATASET_NAMES = Suggesting(
    lambda: Dataset.objects.order_by("name").values_list("name", flat=True).distinct()[:MOST_SUGGESTED]
)

IsFromWeb = Annotated[
    bool,
    Internal,
    SkipJsonSchema(),
    Field(validate_default=True),
    AfterValidator(lambda given, info: given or info.context == FROM_WEB),
]
"""A file may name others, so a job that a request started must keep to the media folders as it runs."""
Encoding = Annotated[str, AfterValidator(_encoding)]
TextRule = Annotated[str, StringConstraints(max_length=20_000), AfterValidator(_rule)]
SourcePath = Annotated[Path, AfterValidator(_source)]
TargetPath = Annotated[Path, AfterValidator(_target)]
ModelName = Annotated[str, StringConstraints(max_length=1000), AfterValidator(_model)]
Language = Annotated[str, AfterValidator(_language)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]
DatasetName = Annotated[Name, AfterValidator(_unversioned)]
"""For one that is to be made."""
