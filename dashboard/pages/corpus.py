"""What the corpora hold. Each bar leads to its segments in the admin."""

import calendar
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

from django.urls import reverse

from corpus.models import Corpus, Speaker
from corpus.reading.people import spell_ages
from corpus.services import overview
from corpus.services.overview import LONGEST_S, WORST_PERCENT, Amount, Grade, Kind, summed
from dashboard import plots
from dashboard.parts import COUNT, HOURS, RATE, Column, Figure, Heading, Note, Plot, Row, Table, View
from voxloom.speech.spans import SAMPLE_RATE, to_hours

type Bar = tuple[str, Amount, Mapping[str, object]]
"""Its label, its height, and the admin's filter for it."""

_MOST_BARS, _BY_MONTH_YEARS, _CER_STEP = 25, 3, 5
_USABLE = {"status": "usable"}


def fill(view: View) -> None:
    names = dict(Corpus.objects.values_list("pk", "name"))
    if not names:
        view.add(
            Note("There is no corpus yet. Make one with `build` or `ingest`, or see a sample:", "voxloom demo --full")
        )
        return
    corpus = view.choose("corpus", "Corpus", {0: "all corpora"} | names)
    chosen, kinds, grades = {"corpus": names[corpus]} if corpus else {}, overview.kinds(corpus), overview.grades(corpus)

    def segments(**query: object) -> str:
        return reverse("admin:corpus_segment_changelist", query=chosen | query)

    def chart(name: str, title: str, across: str, bars: Callable[[], Sequence[Bar]]) -> Figure:
        return Figure(name, title, lambda: _hours(bars(), across, segments))

    usable = [kind for kind in kinds if kind.is_usable]
    whole, people = summed(usable, lambda _: 0)[0], summed(usable, lambda kind: kind.speaker)
    view.add(
        Note(
            f"{_in_words(whole)} are usable, from {len(people.keys() - {None}):,} known speakers. "
            "Click a bar to open its segments."
        ),
        chart("statuses", "Hours by status", "status", lambda: _by(kinds, "status", {})),
        chart("origin", "Usable hours by origin", "origin", lambda: _by(usable, "origin", _USABLE)),
        chart("speakers", "Usable hours of the largest speakers", "speaker", lambda: _largest(people)),
        chart("gender", "Usable hours by gender", "gender", lambda: _by(usable, "gender", _USABLE)),
        chart("age", "Usable hours by age", "age when recorded (years)", lambda: _by_age(usable)),
        chart("date", "Usable hours by date", "date of the session", lambda: _by_date(usable)),
        chart("duration", "Usable hours by duration", "duration (s)", lambda: _by_duration(grades)),
        chart("scores", "Hours by score", "CER against what was heard (%)", lambda: _by_score(grades)),
        Table("hours", "Usable hours by speaker", _SPEAKER_COLUMNS, lambda: _speaker_rows(people, segments)),
        Heading("What a threshold would keep"),
    )
    limit = round(view.slide("cer", "Highest CER (%)", (0, WORST_PERCENT), 1, 50))
    view.add(
        Note(
            f"A limit of {limit}% keeps {_in_words(overview.kept_at(grades, limit))}. "
            "Verdicts stand, as do segments with no score."
        ),
        Figure("threshold", "Hours kept by threshold", lambda: _threshold(grades, limit)),
        Figure(
            "yield", "Sessions with the lowest yield", lambda: _yields(overview.yields(corpus)[:_MOST_BARS], segments)
        ),
        Table("sessions", "Yield of each session", _SESSION_COLUMNS, lambda: _session_rows(corpus)),
        Heading("Text"),
        Table("characters", "Odd characters", _CHARACTER_COLUMNS, lambda: _character_rows(corpus)),
        Table(
            "words",
            "Words that occur once or twice",
            [Column("word", "Word"), Column("count", "Times", COUNT)],
            lambda: [{"word": word, "count": count} for word, count in overview.oddities(corpus)[1]],
            lambda row: row | {"link": segments(q=row["word"])},
        ),
    )


_SPEAKER_COLUMNS = (
    Column("name", "Speaker"),
    Column("corpus", "Corpus"),
    Column("gender", "Gender"),
    Column("hours", "Hours", HOURS),
    Column("segments", "Segments", COUNT),
)
_SESSION_COLUMNS = (
    *(Column("name", "Session"), Column("share", "Audio kept", RATE), Column("kept_s", "Kept (s)", ",.0f")),
    *(Column("audio_s", "Of (s)", ",.0f"), Column("kept_words", "Words kept", COUNT), Column("words", "Of", COUNT)),
)
_CHARACTER_COLUMNS = Column("character", "Character"), Column("name", "Name"), Column("count", "Times", COUNT)


def _in_words(amount: Amount) -> str:
    return f"{to_hours(amount.samples):,.2f} hours in {amount.segments:,} segments"


def _hours(bars: Sequence[Bar], across: str, segments: Callable[..., str]) -> Plot:
    labels, hours = [label for label, _, _ in bars], [to_hours(amount.samples) for _, amount, _ in bars]
    trace = plots.bars(
        labels, hours, (_in_words(amount) for _, amount, _ in bars), links=(segments(**query) for *_, query in bars)
    )
    return plots.plot([trace], across, "hours", xaxis=plots.labelled(labels, every=1 + len(labels) // 32))


def _by(kinds: Sequence[Kind], name: str, among: Mapping[str, str]) -> list[Bar]:
    sums = summed(kinds, lambda kind: str(getattr(kind, name)))
    return [
        (key or "unknown", sums[key], {**among, **({name: key} if key else {"unknown": name})}) for key in sorted(sums)
    ]


def _largest(people: Mapping[int | None, Amount]) -> list[Bar]:
    largest = sorted(people, key=lambda pk: -people[pk].samples)[:_MOST_BARS]
    names = dict(Speaker.objects.filter(pk__any=set(largest) - {None}).values_list("pk", "name"))
    return [
        (
            names[pk][:14] if pk else "unknown",
            people[pk],
            _USABLE | ({"speaker_id": str(pk)} if pk else {"unknown": "speaker"}),
        )
        for pk in largest
    ]


def _by_age(kinds: Sequence[Kind]) -> list[Bar]:
    """A range that lies in two decades is a bar of its own."""

    def band(kind: Kind) -> tuple[int, ...]:
        if kind.youngest is None or kind.oldest is None:
            return ()
        start = kind.youngest // 10 * 10
        return (start, start + 9) if kind.oldest < start + 10 else (kind.youngest, kind.oldest)

    return [
        (spell_ages(*ages), amount, {**_USABLE, "min_age": ages[0], "max_age": ages[1]})
        if ages
        else ("unknown", amount, _USABLE | {"unknown": "age"})
        for ages, amount in sorted(summed(kinds, band).items())
    ]


def _by_date(kinds: Sequence[Kind]) -> list[Bar]:
    by_month = len({kind.day.year for kind in kinds if kind.day}) <= _BY_MONTH_YEARS
    sums = summed(kinds, lambda kind: (kind.day.year, kind.day.month * by_month) if kind.day else (0, 0))
    bars: list[Bar] = []
    for (year, month), amount in sorted(sums.items()):
        if year:
            first, last = date(year, month or 1, 1), date(year, month or 12, calendar.monthrange(year, month or 12)[1])
            bars.append((f"{first:%Y-%m}" if month else str(year), amount, {**_USABLE, "since": first, "until": last}))
        else:
            bars.append(("unknown", amount, _USABLE | {"unknown": "date"}))
    return bars


def _by_duration(grades: Sequence[Grade]) -> list[Bar]:
    sums = summed((grade for grade in grades if grade.status in {"kept", "accepted"}), lambda grade: grade.seconds)
    return [
        (f"{s}+", sums[s], {**_USABLE, "min_seconds": s})
        if s == LONGEST_S
        else (str(s), sums[s], {**_USABLE, "min_seconds": s, "max_seconds": s + 1 - 1 / SAMPLE_RATE})
        for s in range(max(sums, default=-1) + 1)
    ]


def _by_score(grades: Sequence[Grade]) -> list[Bar]:
    sums = summed(
        (grade for grade in grades if grade.percent is not None),
        lambda grade: max(-(-(grade.percent or 0) // _CER_STEP), 1),
    )
    bars: list[Bar] = []
    for top in range(_CER_STEP, _CER_STEP * max(sums, default=0) + 1, _CER_STEP):
        least = {"min_cer": (top - _CER_STEP) / 100 + 1e-9 * (top > _CER_STEP)}
        label, most = (f"≤ {top}", {"max_cer": top / 100}) if top <= WORST_PERCENT else (f"> {WORST_PERCENT}", {})
        bars.append((label, sums[top // _CER_STEP], least | most))
    return bars


def _threshold(grades: Sequence[Grade], limit: int) -> Plot:
    merged = [
        Grade(status, 0, percent, amount)
        for (status, percent), amount in summed(grades, lambda g: (g.status, g.percent)).items()
    ]
    kept = [overview.kept_at(merged, percent) for percent in range(WORST_PERCENT + 1)]
    hours = [to_hours(amount.samples) for amount in kept]
    traces = [
        plots.points("", range(len(kept)), hours, map(_in_words, kept), "lines"),
        plots.points("", [limit], [hours[limit]]),
    ]
    return plots.plot(traces, "highest CER (%)", "hours kept", yaxis={"rangemode": "tozero"})


def _yields(rows: Sequence[Row], segments: Callable[..., str]) -> Plot:
    names, notes = [row["name"] for row in rows], (f"{row['kept_s']:,.0f} of {row['audio_s']:,.0f} s" for row in rows)
    trace = plots.bars(
        names, [100 * row["share"] for row in rows], notes, links=(segments(session=row["session"]) for row in rows)
    )
    return plots.plot([trace], "session", "audio kept (%)", xaxis=plots.labelled(names), yaxis={"range": [0, 100]})


def _speaker_rows(people: Mapping[int | None, Amount], segments: Callable[..., str]) -> list[Row]:
    speakers: Any = (
        Speaker.objects.filter(pk__any=people.keys() - {None})
        .order_by()
        .values_list("pk", "name", "corpus__name", "gender")
    )
    everyone = segments(**_USABLE)
    rows = [
        {
            "name": name,
            "corpus": corpus,
            "gender": gender,
            "hours": to_hours(people[pk].samples),
            "segments": people[pk].segments,
            "link": f"{everyone}&speaker_id={pk}",
        }
        for pk, name, corpus, gender in speakers
    ]
    return sorted(rows, key=lambda row: -row["hours"])


def _session_rows(corpus: int) -> list[Row]:
    sessions = reverse("admin:corpus_session_changelist")
    return [row | {"link": f"{sessions}{row['session']}/change/"} for row in overview.yields(corpus)]


def _character_rows(corpus: int) -> list[Row]:
    return [
        {"character": character, "name": name, "count": count}
        for character, name, count in overview.oddities(corpus)[0]
    ]
