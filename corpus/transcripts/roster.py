"""The list of people who may speak, and finding a printed name in it."""

import enum
import functools
import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import regex
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from corpus.reading.people import read_birth_year, read_gender
from corpus.reading.tables import Row, read_table
from corpus.transcripts.names import NamePart, name_key, name_parts
from voxloom.speech.errors import BadFileError

_COLUMNS = {
    "name": ["full name", "speaker", "speaker name", "member", "person"],
    "given_name": ["first name", "given names", "forename", "given"],
    "surname": ["last name", "family name"],
    "id": ["source id", "speaker id", "member id"],
    "gender": ["sex"],
    "birth_year": ["year of birth", "born", "birth date", "date of birth"],
    "aliases": ["alias"],
    "accent": [],
}


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    surname: str = ""
    """Empty if the roster gives whole names only."""
    source_id: str = ""
    gender: str = ""
    birth_year: int | None = None
    accent: str = ""
    aliases: Sequence[str] = ()
    attributes: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.source_id or f"{name_key(self.name)} {self.birth_year or ''}".strip()

    @property
    def surname_words(self) -> list[str]:
        if self.surname or "," in self.name:
            return _words(self.surname or self.name.partition(",")[0])
        return _words(self.name)[1:] or _words(self.name)

    def __str__(self) -> str:
        return f"{self.name} ({self.birth_year})" if self.birth_year else self.name


class Flag(enum.StrEnum):
    """Why a person should look at a name."""

    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    MISPRINT = "misprint"
    ROLE_ONLY = "role_only"


@dataclass(frozen=True, slots=True)
class Lookup:
    member: Member | None = None
    flag: Flag | None = None
    candidates: Sequence[Member] = ()


class Roster:
    def __init__(self, members: Sequence[Member] = ()) -> None:
        self.members = list({member.key: member for member in members}.values())
        self._by_word: dict[str, list[Member]] = defaultdict(list)
        self._by_alias: dict[str, list[Member]] = defaultdict(list)
        for member in self.members:
            for word in set(_words(member.name)):
                self._by_word[word].append(member)
            for alias in member.aliases:
                self._by_alias[name_key(alias)].append(member)

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.members).encode()).hexdigest()

    def fitting(self, name: str) -> list[Member]:
        """The members whom `name` could mean as printed."""
        return self._by_alias.get(name_key(name)) or self._best(name_parts(name), lambda part: [part.folded])

    def look_up(self, name: str) -> Lookup:
        """A member only if exactly one fits. A near miss is offered, never taken."""
        if not self.members:
            return Lookup()
        if fitting := self.fitting(name):
            return Lookup(fitting[0]) if len(fitting) == 1 else Lookup(None, Flag.AMBIGUOUS, fitting)
        near = self._best(name_parts(name), self._spellings_near)
        return Lookup(None, Flag.MISPRINT if near else Flag.UNKNOWN, near)

    def _best(self, parts: Sequence[NamePart], spellings: Callable[[NamePart], list[str]]) -> list[Member]:
        options = [[part] if part.is_initial else [NamePart(word, False) for word in spellings(part)] for part in parts]
        named = {m.key: m for choices in options for part in choices for m in self._by_word.get(part.folded, ())}
        scores = {key: _fit(options, member) for key, member in named.items()}
        best = max(scores.values(), default=0)
        return [named[key] for key, score in scores.items() if score and score == best]

    def _spellings_near(self, part: NamePart) -> list[str]:
        found = process.extract(
            _unaccented(part.folded),
            self._unaccented,
            scorer=DamerauLevenshtein.distance,
            score_cutoff=len(part.folded) // 5,
            limit=None,
        )
        return [word for _, _, word in found]

    @functools.cached_property
    def _unaccented(self) -> dict[str, str]:
        return {word: _unaccented(word) for word in self._by_word}


def read_roster(path: Path) -> Roster:
    rows = read_table(path, columns=_COLUMNS, one_of=["name", "surname"], short=_COLUMNS.keys() - {"aliases", "accent"})
    members = [_member(path, row) for row in rows if name_parts(row.cells["name"] + row.cells["surname"])]
    if not members:
        raise BadFileError(path, "it lists nobody; put one person on each line under the header")
    return Roster(members)


def _member(path: Path, row: Row) -> Member:
    cells, surname = row.cells, row.cells["surname"]
    name = cells["name"] or cells["given_name"]
    if not cells["name"] or not set(_words(surname)) <= set(_words(name)):
        name = f"{name} {surname}".strip()
    try:
        year = read_birth_year(cells["birth_year"])
    except ValueError as error:
        raise BadFileError(path, f"line {row.line}: {error}") from error
    return Member(
        name=name,
        surname=surname,
        source_id=cells["id"],
        gender=read_gender(cells["gender"]),
        birth_year=year,
        accent=cells["accent"],
        aliases=[alias.strip() for alias in regex.split(r"[|;]", cells["aliases"]) if alias.strip()],
        attributes=row.others,
    )


def _fit(printed: Sequence[Sequence[NamePart]], member: Member) -> int:
    """How many of the member's names a label bears out, or 0 if it means someone else.

    Either all that is printed belongs to the member, or the whole name stands among other words, such as titles.
    """
    left = _words(member.name)
    whole, matched, strays = len(left), [], 0
    for options in sorted(printed, key=lambda options: any(part.is_initial for part in options)):
        pair = next(((part, word) for part in options for word in left if part.fits(word)), None)
        if pair:
            left.remove(pair[1])
            matched.append(pair)
        else:
            strays += 1
    spelled = {word for part, word in matched if not part.is_initial}
    has_surname = spelled & set(member.surname_words)
    return len(matched) if has_surname and (not strays or len(matched) == whole > 1) else 0


def _words(name: str) -> list[str]:
    return [part.folded for part in name_parts(name)]


def _unaccented(word: str) -> str:
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", word))
