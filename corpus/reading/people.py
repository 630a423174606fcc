"""Gender, age and year of birth, as corpora and spreadsheets spell them."""

import functools
import unicodedata

import regex

type Ages = tuple[int, int]
"""The least and the most that someone's age may be."""

OLDEST = 120
LONGEST_NAME = 300
"""Names and ids are indexed, and PostgreSQL cannot index 2,700 bytes."""
UNKNOWN = {"", "-", "?", "do_not_wish_to_say", "n/a", "na", "nan", "u", "unknown"}

_GENDERS = {
    **dict.fromkeys(["f", "w", "woman", "female_feminine"], "female"),
    **dict.fromkeys(["m", "man", "male_masculine"], "male"),
}
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties".split()
_BANDS = {name: (age, age + 9) for age, name in zip(range(20, 100, 10), _DECADES, strict=True)}
_BANDS |= {"teens": (13, 19), "fourties": _BANDS["forties"]}
_AGE = regex.compile(
    r"(?P<over>[>≥]=?\s*)?(\d{1,3})(?:[.,]\d+)?\s*(?:(?:[-–~]|to)\s*(\d{1,3})|(?P<decade>['’]?s|대)|(?P<plus>\+))?"
)
_YEAR = regex.compile(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)")


def read_gender(cell: str) -> str:
    word = unicodedata.normalize("NFKC", cell).casefold().strip().rstrip(".")
    return "" if word in UNKNOWN else _GENDERS.get(word, word)


@functools.lru_cache(maxsize=1024)
def read_ages(cell: str) -> Ages | None:
    """From `67`, `60-69`, `60s`, `sixties` or `70+`. Anything else gives None."""
    if not (found := _AGE.fullmatch(cell := cell.casefold())):
        return _BANDS.get(cell)
    least = int(found[2]) + (found["over"] or "").strip().endswith(">")
    most = OLDEST if found["over"] or found["plus"] else least + 9 if found["decade"] else int(found[3] or least)
    return (least, most) if least <= most <= OLDEST else None


def spell_ages(least: int | None, most: int | None) -> str:
    if least is None:
        return "" if most is None else f"0-{most}"
    return f"{least}+" if most in {None, OLDEST} else str(least) if least == most else f"{least}-{most}"


def read_birth_year(cell: str) -> int | None:
    year = _YEAR.search(regex.sub(r"^(\d)[ ,.'’](?=\d{3}\b)", r"\1", cell))
    if not year and any(map(str.isdigit, cell)):
        raise ValueError(f"{cell!r} is no year of birth; write four digits")
    return int(year[0]) if year else None
