"""What a page is made of. A page is a function of its URL, so the URL restores it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import QueryDict

type Row = dict[str, Any]
type Plot = dict[str, Any]

COUNT, HOURS, RATE, POINTS = ",", ",.2f", ".2%", "+.2f"


class Choice(NamedTuple):
    name: str
    label: str
    options: Mapping[str, str]
    value: str | list[str]


class Slider(NamedTuple):
    name: str
    label: str
    bounds: tuple[float, float]
    step: float
    value: float


class Heading(NamedTuple):
    text: str


class Note(NamedTuple):
    text: str
    command: str = ""


class Figure(NamedTuple):
    name: str
    title: str
    plot: Callable[[], Plot]
    is_wide: bool = False
    is_live: bool = False


class Column(NamedTuple):
    key: str
    heading: str
    form: str = ""
    """For numbers. These mean the same to Python and to d3."""
    can_sort: bool = True


class Table(NamedTuple):
    name: str
    title: str
    columns: Sequence[Column]
    rows: Callable[[], Sequence[Row]]
    """A row with a `link` goes there when it is clicked."""
    finish: Callable[[Row], Row] = dict
    """Adds what is costly, to the rows that are shown."""
    has_latex: bool = False
    is_live: bool = False
    body: Callable[[], Any] | None = None
    """Components to show in place of a grid."""

    @property
    def is_wide(self) -> bool:
        return len(self.columns) > 4


class Player(NamedTuple):
    url: str


type Part = Choice | Slider | Heading | Note | Figure | Table | Player


@dataclass(slots=True)
class View:
    """A value in the URL that is not on offer gives way to the default."""

    query: QueryDict
    user: Any
    parts: list[Part] = field(default_factory=list)

    def add(self, *parts: Part) -> None:
        self.parts += parts

    def choose[K](self, name: str, label: str, options: Mapping[K, object], default: K | None = None) -> K:
        by_text = {str(key): key for key in options}
        chosen = by_text.get(str(self.query.get(name)), next(iter(options)) if default is None else default)
        self.add(Choice(name, label, {str(key): str(words) for key, words in options.items()}, str(chosen)))
        return chosen

    def choose_some[K](self, name: str, label: str, options: Mapping[K, object], default: Iterable[K]) -> list[K]:
        asked = self.query.getlist(name)
        chosen = [key for key in options if str(key) in asked] if asked else list(default)
        self.add(Choice(name, label, {str(key): str(words) for key, words in options.items()}, list(map(str, chosen))))
        return chosen

    def slide(self, name: str, label: str, bounds: Sequence[float], step: float, default: float) -> float:
        low, high = round(math.ceil(bounds[0] / step) * step, 6), round(math.floor(bounds[1] / step) * step, 6)
        value = min(max(round(round(self.number(name, default) / step) * step, 6), low), high)
        self.add(Slider(name, label, (low, high), step, value))
        return value

    def number(self, name: str, default: float) -> float:
        try:
            return value if abs(value := float(str(self.query.get(name)))) < 1e9 else default
        except ValueError:
            return default

    def url_with(self, **changes: object) -> str:
        query = self.query.copy()
        for name, value in changes.items():
            query[name] = str(value)
        return f"?{query.urlencode()}"

    def named[P: Figure | Table](self, kind: type[P], name: str) -> P | None:
        return next((part for part in self.parts if isinstance(part, kind) and part.name == name), None)
