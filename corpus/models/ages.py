"""A speaker's age when a segment was recorded: the segment's own range, or by year of birth, or the speaker's range."""

from collections import defaultdict
from typing import Any

from django.db.models import F, IntegerField, Q
from django.db.models.functions import Cast, Coalesce, ExtractYear

from corpus.models.corpora import Speaker
from corpus.models.sessions import Recording

_TURNED = Cast(ExtractYear("recording__session__date"), IntegerField()) - F("speaker__birth_year")
YOUNGEST = Coalesce("age_min", _TURNED - 1, "speaker__age_min", output_field=IntegerField())
OLDEST_AGE = Coalesce("age_max", _TURNED, "speaker__age_max", output_field=IntegerField())


class Ages:
    """Selects segments by lists of speakers and recordings, which indexes can answer, and not by each row's age."""

    def __init__(self) -> None:
        self._recordings: dict[int, list[int]] = defaultdict(list)
        dated = Recording.objects.filter(session__date__isnull=False).order_by()
        for pk, year in dated.values_list("pk", ExtractYear("session__date")):
            self._recordings[int(year)].append(pk)
        born = Speaker.objects.filter(birth_year__isnull=False).order_by()
        self._births: list[tuple[int, Any]] = list(born.values_list("pk", "birth_year")) if self._recordings else []

    def within(self, least: int, most: int) -> Q:
        """Segments whose whole range lies from `least` to `most`."""
        return self._either(Q(age_min__gte=least, age_max__lte=most), turning=range(least + 1, most + 1))

    def across(self, age: int) -> Q:
        """Segments whose range holds both `age` and the one before it."""
        return self._either(Q(age_min__lt=age, age_max__gte=age), turning=range(age, age + 1))

    def _either(self, stated: Q, *, turning: range) -> Q:
        """`stated` tests a range. `turning` has the ages that may be reached in the year of the session."""
        alike = defaultdict[tuple[int, ...], list[int]](list)
        for year, recordings in self._recordings.items():
            if speakers := tuple(pk for pk, born in self._births if year - born in turning):
                alike[speakers] += recordings
        ways = [Q(speaker__any=speakers, recording__any=recordings) for speakers, recordings in alike.items()]
        ways.append(Q(speaker__any=Speaker.objects.ids(stated & Q(birth_year=None))))
        if speakers_with_both := Speaker.objects.ids(stated & Q(birth_year__isnull=False)):
            dated = [pk for recordings in self._recordings.values() for pk in recordings]
            ways.append(Q(speaker__any=speakers_with_both) & ~Q(recording__any=dated))
        return stated | (Q(age_min=None) & Q(*ways, _connector=Q.OR))
