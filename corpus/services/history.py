"""Who changed what, and putting it back."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import pghistory
import pgtrigger
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Count, Model, QuerySet

from corpus.models import Change, Corpus, Segment, Session, Speaker, Turn
from corpus.services.rescoring import rescore
from voxloom.speech.errors import ConflictError
from voxloom.speech.spans import to_seconds

TRACKED: tuple[type[Model], ...] = (Speaker, Segment, Turn, Session, Corpus)

_BATCH = 5000
_CONTENT = {"text", "start", "end", "speaker_id"}
_PEOPLE = {"speaker_id", "merged_into_id"}

type Values = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Difference:
    """What one change did to one row."""

    model: type[Model]
    pk: int
    before: Values
    after: Values
    now: Values

    @property
    def changed(self) -> list[str]:
        return [name for name in self.before if self.before[name] != self.after[name] and name != "is_edited"]

    def __str__(self) -> str:
        return f"{self.model._meta.verbose_name} {self.pk}"


@contextmanager
def recorded(action: str) -> Iterator[UUID]:
    """A transaction whose changes stand in history as one, under the id that is yielded."""
    with transaction.atomic(), pghistory.context(action=action) as context:
        yield context.id


@contextmanager
def unmarked() -> Iterator[None]:
    """Within it, changing a segment does not count as editing it."""
    # pgtrigger runs a query as it ends, which after an error needs a savepoint to have been rolled back.
    with pgtrigger.ignore("corpus.Segment:mark_edited"), transaction.atomic():
        yield


def events_of(model: type[Model]) -> QuerySet[Any]:
    return model._meta.get_field("events").related_model._default_manager.all()  # type: ignore[union-attr]


@contextmanager
def keeping_edits(row: Model, *names: str) -> Iterator[None]:
    """Whatever is set on `row` within it, those of these fields that a person has changed end as they began."""
    now = {name: getattr(row, name) for name in names}
    past = (
        events_of(type(row)).filter(pgh_obj=row.pk).order_by("pgh_id").values("pgh_context", *names) if row.pk else ()
    )
    unedited: Values = {}
    for before, after in itertools.pairwise([*past, now]):
        if before["pgh_context"]:
            unedited = {name: before[name] for name in names if before[name] != after[name]} | unedited
    yield
    for name, value in unedited.items():
        if now[name] != value:
            setattr(row, name, now[name])


def with_counts(changes: Sequence[Any]) -> Sequence[Any]:
    """Adds `counts`: how many rows of each model it changed."""
    by_id = {change.pk: change for change in changes}
    for change in changes:
        change.counts = {}
    for model in TRACKED:
        for pk, count in (
            events_of(model).filter(pgh_context__in=by_id).values_list("pgh_context").annotate(n=Count("*"))
        ):
            by_id[pk].counts[model] = count
    return changes


def permissions_to_revert(change: Change) -> set[str]:
    """A turn changes only with its speaker."""
    changed = (model for model in TRACKED if events_of(model).filter(pgh_context=change.pk).exists())
    return {f"corpus.change_{(Speaker if model is Turn else model)._meta.model_name}" for model in changed}


def differences(change: Change, *, most: int | None = None, lock: bool = False) -> Iterator[Difference]:
    """An event holds a row as it was before. So how a change left it is in the next event, or in the row itself."""
    for model in TRACKED:
        events = events_of(model)
        names = [
            f.attname for f in events.model._meta.concrete_fields if not f.name.startswith("pgh_") and f.name != "id"
        ]
        ids = events.filter(pgh_context=change.pk).order_by("pgh_obj_id").values_list("pgh_obj", flat=True).distinct()
        for batch in itertools.batched(ids[:most], _BATCH):
            rows = model._base_manager.filter(pk__any=batch).order_by("pk")
            now = {
                row.pop("pk"): row
                for row in (rows.select_for_update(no_key=True) if lock else rows).values("pk", *names)
            }
            past = events.filter(pgh_obj__any=now).order_by("pgh_obj_id", "pgh_id")
            for pk, own in itertools.groupby(
                past.values("pgh_obj", "pgh_context", "pgh_label", *names), lambda e: e["pgh_obj"]
            ):
                first, *later = itertools.dropwhile(lambda event: event["pgh_context"] != change.pk, own)
                after = next((event for event in later if event["pgh_context"] != change.pk), now[pk])
                before = first | {"is_superseded": True} if first["pgh_label"] == "insert" else first
                yield Difference(model, pk, {n: before[n] for n in names}, {n: after[n] for n in names}, now[pk])


def described(change: Change, *, most: int) -> list[dict[str, Any]]:
    """Each field that it changed, with times in seconds and speakers by name."""
    found = [(difference, name) for difference in differences(change, most=most) for name in difference.changed]
    ids = {
        side[name] for difference, name in found for side in (difference.before, difference.after) if name in _PEOPLE
    }
    people = dict(Speaker.objects.filter(pk__in=ids - {None}).values_list("pk", "name"))

    def shown(name: str, value: Any) -> Any:
        return people.get(value) if name in _PEOPLE else to_seconds(value) if name in {"start", "end"} else value

    return [
        {
            "record": difference.model._meta.model_name,
            "id": difference.pk,
            "field": name.removesuffix("_id") if name in _PEOPLE else name,
            "before": shown(name, difference.before[name]),
            "after": shown(name, difference.after[name]),
        }
        for difference, name in found
    ]


def with_authors(changes: Sequence[Any]) -> Sequence[Any]:
    """Adds `author`, which is None for the command line."""
    names = dict(
        User.objects.filter(pk__in={change.metadata.get("user") for change in changes}).values_list("pk", "username")
    )
    for change in changes:
        change.author = names.get(user := change.metadata.get("user"), user and f"deleted user {user}")
    return changes


def revert(change: Change) -> UUID:
    """All of it or none. It is refused if that would undo someone's later work."""
    with recorded(f"Revert: {change}"[:200]) as reverting, unmarked():
        alike: dict[tuple[type[Model], str], tuple[Values, list[int]]] = {}
        for difference in differences(change, lock=True):
            values = _restored(difference)
            alike.setdefault((difference.model, repr(values)), (values, []))[1].append(difference.pk)
        rescored: list[int] = []
        for (model, _), (values, ids) in alike.items():
            try:
                model._base_manager.filter(pk__any=ids).update(**values)
            except IntegrityError as error:
                raise ConflictError("what it replaced does not fit a later change; revert that one first") from error
            if "speaker_id" in values and Speaker.objects.filter(pk=values["speaker_id"], merged_into__isnull=False):
                raise ConflictError("its earlier speaker has since been merged into another; revert that merge first")
            rescored += ids if values.keys() & {"text", "start", "end"} else []
        for segment in Segment.objects.filter(pk__any=rescored):
            rescore(segment)
        if not Change.objects.filter(pk=reverting).exists():
            raise ConflictError("this change made no difference, so there is nothing to revert")
    return reverting


def _restored(difference: Difference) -> Values:
    before, after, now, changed = difference.before, difference.after, difference.now, difference.changed
    is_recut = "is_superseded" in changed or now.get("is_superseded") != after.get("is_superseded")
    if any(now[name] != after[name] for name in (before.keys() - {"is_edited"} if is_recut else changed)):
        raise ConflictError(
            f"{difference} has changed since, or this was already reverted; revert the later change first"
        )
    values = {name: before[name] for name in changed}
    if difference.model is Segment and all((now | values)[name] == before[name] for name in _CONTENT):
        values["is_edited"] = before["is_edited"]
    return values
