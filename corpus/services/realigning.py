"""Aligning a stored session again, as it was last asked for."""

from corpus.models import Session
from corpus.options import AlignOptions, SessionOptions


def last_options(session: Session) -> SessionOptions:
    used = session.alignments.filter(is_current=True).values_list("run__options", flat=True).first() or {}
    return SessionOptions(
        session=session.pk, **{name: used[name] for name in AlignOptions.model_fields if name in used}
    )
