"""Aligning a stored session, or a folder, again, as it was last asked for."""

from collections.abc import Iterable
from typing import Any

from corpus.models import Corpus, Session
from corpus.options import AlignOptions, SessionOptions
from voxloom.jobs.models import Run


def last_options(session: Session) -> SessionOptions:
    used = session.alignments.filter(is_current=True).values_list("run__options", flat=True).first() or {}
    return SessionOptions(
        session=session.pk, **{name: used[name] for name in AlignOptions.model_fields if name in used}
    )


def last_builds(corpora: Iterable[Corpus]) -> list[dict[str, Any]]:
    """The options of the latest build of each folder that went into them."""
    runs = Run.objects.filter(
        kind="build", options__corpus__in=[corpus.name for corpus in corpora], result__isnull=False
    )
    used = runs.order_by("pk").values_list("options", flat=True)
    return list({(options["corpus"], options["folder"]): options for options in used}.values())
