"""Kinds of option that the corpus's jobs share, with their checks."""

from pathlib import Path
from typing import Annotated

from django.conf import settings
from pydantic import AfterValidator, StringConstraints, ValidationInfo

from corpus.models import MediaRoot
from voxloom.jobs.registry import FROM_WEB
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import standard_code


def _source(path: Path, info: ValidationInfo) -> Path:
    path = path.expanduser().resolve()
    if info.context == FROM_WEB:
        roots: list[Path | str] = [*settings.VOXLOOM_MEDIA, *MediaRoot.objects.values_list("path", flat=True)]
        if not any(path.is_relative_to(root) for root in roots):
            raise ValueError("this is outside the media folders; the server's VOXLOOM_MEDIA names them")
    return path


def _target(path: Path, info: ValidationInfo) -> Path:
    if info.context != FROM_WEB:
        return path.expanduser().resolve()
    exports = settings.VOXLOOM_HOME / "exports"
    if exports not in (path := Path(exports, path).resolve()).parents:
        raise ValueError(f"give a name for a folder in {exports}")
    return path


def _model(name: str, info: ValidationInfo) -> str:
    """A folder is made absolute, since a worker runs elsewhere."""
    prefix, colon, models = name.partition(":") if name.startswith("whisperx:") else ("", "", name)
    parts = [models] if not colon else models.split("+")
    folders = [
        str(_source(Path(part), info)) if part and (part[0] in "/." or Path(part).is_dir()) else part for part in parts
    ]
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


SourcePath = Annotated[Path, AfterValidator(_source)]
TargetPath = Annotated[Path, AfterValidator(_target)]
ModelName = Annotated[str, StringConstraints(max_length=250), AfterValidator(_model)]
Language = Annotated[str, AfterValidator(_language)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]
