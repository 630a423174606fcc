"""Telling the name from the role in one speaker label."""

import enum
from dataclasses import dataclass

import regex

from corpus.transcripts.names import is_initials, is_name_like, name_key
from corpus.transcripts.roster import Roster

LONGEST_LABEL = 200

_MOST_WORDS = 18
_WITH_INITIALS = regex.compile(r"(.*?)(?<![^ ])((?:\p{Lu}\p{M}*[hzž]?\.[ -]?)+)(\p{L}{2}[^,()]*)")
_BRACKETED = regex.compile(r"([^()]+?) ?\((.+)\)")
_RUNNING_TEXT = regex.compile(r"""[!?;«»“”„"…\[\]]|\p{Ll}{5}\. |^[^\p{L}]|\d{3}""")


class Shape(enum.Enum):
    NAME_FIRST = "J. Novák, member"
    SURNAME_FIRST = "Novák, Ján, member"
    ROLE_FIRST = "Member J. Novák"
    BRACKETED = "The member (Ján Novák)"
    BARE = "Ján Novák"
    NAMELESS = "The chair"


@dataclass(frozen=True, slots=True)
class Label:
    speaker: str
    """As printed, less a role that a comma or the initials set apart."""
    role: str
    name: str
    """The part that says who it is."""
    shape: Shape
    is_sure: bool
    """Initials or the roster show that it names a person."""

    @property
    def key(self) -> str:
        return name_key(self.name)


def parse_label(text: str, roster: Roster) -> Label | None:
    """None if `text` is too long or too like a sentence to be a label."""
    text = text.replace("’", "'").strip(" ,:")
    if not 0 < len(text) <= LONGEST_LABEL or len(text.split()) > _MOST_WORDS or _RUNNING_TEXT.search(text):
        return None
    speaker, role, name, shape = _split(text, roster)
    has_initials = any(is_initials(word) for word in regex.split(r"(?<=\.)|[ ,]", name))
    is_sure = (has_initials and is_name_like(name) and not is_initials(name)) or bool(roster.fitting(name))
    if shape is Shape.NAMELESS and is_sure:
        shape = Shape.BARE
    return Label(speaker, role, name, shape, is_sure)


def _split(text: str, roster: Roster) -> tuple[str, str, str, Shape]:
    first, *rest = (part.strip() for part in regex.split(r",(?![^()]*\))", text))
    role = ", ".join(rest)
    if bracketed := _BRACKETED.fullmatch(first):
        return _split_bracketed(first, bracketed[1], bracketed[2], role, roster)
    if (found := _WITH_INITIALS.fullmatch(first)) and is_name_like(found[3]):
        before, name = found[1].strip(), f"{found[2].strip()} {found[3]}"
        if not before:
            return name, role, name, Shape.NAME_FIRST
        # In "John F. Kennedy" what stands before the initial is no role.
        if " " in before or roster.fitting(name) or not (rest or roster.fitting(first)):
            return name, ", ".join([before, *rest]), name, Shape.ROLE_FIRST
    if rest and is_name_like(first):
        name = f"{first}, {rest[0]}"
        is_given = is_initials(rest[0]) or (is_name_like(rest[0]) and _is_given_name(first, rest, roster))
        if is_given:
            return name, ", ".join(rest[1:]), name, Shape.SURNAME_FIRST
    if len(rest) == 1 and (found := _WITH_INITIALS.fullmatch(role)) and not found[1] and is_name_like(role):
        return role, first, role, Shape.ROLE_FIRST
    if named := _ends_with_member(first, roster):
        return named, ", ".join([first.removesuffix(named).strip(), *rest]), named, Shape.ROLE_FIRST
    if is_name_like(first):
        return first, role, first, Shape.NAME_FIRST if rest else Shape.BARE
    return text, "", text, Shape.NAMELESS


def _split_bracketed(whole: str, outer: str, inner: str, role: str, roster: Roster) -> tuple[str, str, str, Shape]:
    _, outer_role, outer_name, shape = _split(outer, roster)
    if (
        " " not in inner
        or not is_name_like(inner)
        or roster.fitting(outer_name)
        or shape in {Shape.NAME_FIRST, Shape.ROLE_FIRST}
    ):
        if shape is Shape.NAMELESS:
            return whole, role, whole, shape
        return (
            outer_name,
            ", ".join(filter(None, [outer_role, role, inner.replace(") (", ", ")])),
            outer_name,
            Shape.NAME_FIRST,
        )
    if shape is Shape.NAMELESS or roster.fitting(inner):
        return whole, outer, inner, Shape.BRACKETED
    # "The Chair (Ann Lee)" and "Ann Lee (Leeds East)" look alike, so the whole label is the name.
    return whole, role, whole, Shape.BRACKETED


def _ends_with_member(text: str, roster: Roster) -> str:
    """The whole name of a member, if other words stand before it."""
    words = text.split()
    for member in roster.fitting(text):
        count = len(member.name.split())
        if 1 < count < len(words) and name_key(name := " ".join(words[-count:])) == name_key(member.name):
            return name
    return ""


def _is_given_name(first: str, rest: list[str], roster: Roster) -> bool:
    """Whether the part after the first comma is a given name and not a role."""
    if " " not in first:
        return len(rest) > 1 or len(rest[0].split()) <= 2
    if roster.fitting(first):
        return all(name_key(rest[0]) in name_key(member.name) for member in roster.fitting(f"{first} {rest[0]}"))
    return len(rest) > 1 and rest[1][:1].islower()
