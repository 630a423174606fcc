"""Finding the speaker labels of a document.

Headings, roll calls and "Note:" look like labels one at a time. So the layouts that the document
keeps to are settled first, and each paragraph is then judged against them.
"""

import enum
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from corpus.transcripts.label import LONGEST_LABEL, Label, Shape, parse_label
from corpus.transcripts.names import is_name_like, name_key
from corpus.transcripts.paragraph import Paragraph
from corpus.transcripts.roster import Roster

_COLON = regex.compile(r"([^:：]+?) ?(?::(?!\d|//)|：) ?")
_BOLD_LEAD_END = regex.compile(r"((?: ?\([^()]*\))*)(\.? ?[–—-] |\. |$)")
_LEADING_TIME = regex.compile(r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?[ –-]+")
_ENDS_LIKE_SPEECH = regex.compile(r"(?:\p{L}{2}\.|[,。])$")
_SHORTEST_ROLL_CALL = 4
_LONGEST_VOTE = 3
_SHORTEST_LIST = 3
_LONGEST_FRONT_MATTER = 5000
_SHORT = 50
_CERTAIN = 3
_NAME_LEADS = {Shape.NAME_FIRST, Shape.SURNAME_FIRST}


class Mark(enum.IntEnum):
    """What sets a label off, the most telling first."""

    BOLD_LEAD = enum.auto()
    STYLE = enum.auto()
    BOLD_LINE = enum.auto()
    COLON = enum.auto()
    LINE = enum.auto()


@dataclass(frozen=True, slots=True)
class Found:
    paragraph: int
    label: Label
    speech: str
    """What follows the label in its own paragraph."""
    mark: Mark
    style: str = ""


def find_labels(paragraphs: Sequence[Paragraph], roster: Roster) -> list[Found]:
    """The labels in order; none for a text such as a book."""
    candidates = [found for i, paragraph in enumerate(paragraphs) if (found := _candidate(i, paragraph, roster))]
    candidates = _without_lists(_marked_by_style(candidates, paragraphs), len(paragraphs))
    layouts: dict[tuple[Mark, str], list[Found]] = defaultdict(list)
    for found in candidates:
        layouts[found.mark, found.style].append(found)
    labels: list[Found] = []
    starts = list(itertools.accumulate((len(paragraph.text) for paragraph in paragraphs), initial=0))
    # The layout that runs through most of the document leads. Another joins it only on many certain names.
    for group in sorted(layouts.values(), key=lambda group: _precedence(group, len(paragraphs))):
        needed = max(1, len(labels) if group[0].mark is Mark.LINE else len(labels) / 4)
        before = starts[group[0].paragraph]
        is_late = before > max(_LONGEST_FRONT_MATTER, starts[-1] - before)
        may_join = not labels or sum(found.label.is_sure for found in group) > needed
        if may_join and not is_late and _is_dialogue(group, paragraphs):
            labels += _credible(group)
    found_at = {found.paragraph: found for found in [*_strays(candidates, labels), *labels]}
    return [found_at[i] for i in sorted(found_at)]


def _candidate(index: int, paragraph: Paragraph, roster: Roster) -> Found | None:
    text, bold = paragraph.text, paragraph.bold
    start = time.end() if (time := _LEADING_TIME.match(text)) else 0
    colon = _COLON.match(text, start, start + LONGEST_LABEL)
    # A line that is bold to its end is a heading, unless it starts with a name and a role.
    if colon and (label := parse_label(colon[1], roster)):
        speech = text[colon.end() :].strip()
        if not (paragraph.all_bold and speech) or _is_plainly_a_person(label):
            return Found(index, label, speech, Mark.BOLD_LEAD if bold else Mark.COLON)
    lead = "" if paragraph.all_bold else text[start:bold].rstrip(" –—-.")
    if lead and (rest := _BOLD_LEAD_END.match(text, start + len(lead))):
        mark, head, end = Mark.BOLD_LEAD if rest.end() < len(text) else Mark.BOLD_LINE, lead + rest[1], rest.end()
    elif (label := parse_label(lead, roster)) and _is_plainly_a_person(label):
        return Found(index, label, text[bold:].strip(), Mark.BOLD_LEAD)
    else:
        mark, head, end = Mark.BOLD_LINE if paragraph.all_bold else Mark.LINE, text[start:], len(text)
    if len(head) > LONGEST_LABEL or (mark is Mark.LINE and _ENDS_LIKE_SPEECH.search(head)):
        return None
    label = parse_label(head, roster)
    return Found(index, label, text[end:].strip(), mark) if label else None


def _is_plainly_a_person(label: Label) -> bool:
    return label.is_sure and bool(label.role) and label.shape in _NAME_LEADS


def _marked_by_style(candidates: Sequence[Found], paragraphs: Sequence[Paragraph]) -> list[Found]:
    """Mark the candidates whose paragraph style holds little else."""
    used = Counter(paragraph.style for paragraph in paragraphs)
    alone = Counter(paragraphs[found.paragraph].style for found in candidates if not found.speech)
    styles = {style for style, count in alone.items() if count >= 0.75 * used[style] and used[style] < len(paragraphs)}
    styles.discard("")
    return [
        replace(found, mark=Mark.STYLE, style=style)
        if not found.speech and (style := paragraphs[found.paragraph].style) in styles
        else found
        for found in candidates
    ]


def _without_lists(candidates: Sequence[Found], length: int) -> list[Found]:
    """Drop roll calls, lists of names, and any label that no speech follows."""
    dropped: set[int] = set()
    votes = [found for found in candidates if 0 < len(found.speech.split()) <= _LONGEST_VOTE]
    for run in _runs(votes, gap=3):
        names = {found.label.key for found in run}
        answers = {name_key(found.speech.partition("(")[0]) for found in run}
        if len(names) >= max(_SHORTEST_ROLL_CALL, 0.8 * len(run)) and len(answers) <= max(3, len(run) / 5):
            # The chair's "Thank you." just before or after it is a turn.
            counts = Counter(bool(found.label.role) for found in run)
            dropped |= {found.paragraph for found in run if counts[bool(found.label.role)] > len(run) / 3}
    alone = [found for found in candidates if not found.speech and found.label.shape is not Shape.NAMELESS]
    for _, alike in itertools.groupby(alone, key=lambda found: (found.mark, found.style)):
        for run in _runs(list(alike), gap=1):
            is_bare_list = len(run) >= _SHORTEST_LIST and run[0].mark is Mark.LINE and not run[-1].label.role
            dropped |= {found.paragraph for found in (run if is_bare_list else run[:-1])}
    return [
        found
        for found in candidates
        if found.paragraph not in dropped and (found.speech or found.paragraph + 1 < length)
    ]


def _runs(candidates: Sequence[Found], *, gap: int) -> Iterator[list[Found]]:
    run: list[Found] = []
    for found in candidates:
        if run and (found.paragraph - run[-1].paragraph > gap or found.mark is not run[-1].mark):
            yield run
            run = []
        run.append(found)
    yield run


def _precedence(group: Sequence[Found], length: int) -> tuple[bool, bool, Mark, int]:
    is_local = group[-1].paragraph - group[0].paragraph < length / 4
    is_named = sum(found.label.shape is not Shape.NAMELESS for found in group) >= len(group) / 4
    return group[0].mark is Mark.LINE or not is_named, is_local, group[0].mark, -len(group)


def _is_dialogue(group: Sequence[Found], paragraphs: Sequence[Paragraph]) -> bool:
    """Whether these are people taking the floor, and not chapter titles or the fields of a header."""
    mark, first = group[0].mark, group[0].paragraph
    labels = [found.label for found in group]
    with_role = sum(bool(label.role) and _strength(label) == _CERTAIN for label in labels)
    if mark is Mark.LINE:
        # Nothing sets these apart from short lines of speech, or from a letter's signature.
        return with_role >= max(2, len(labels) / 4) or _returns(labels) >= max(3, len(labels) / 4)
    has_colon = mark in {Mark.BOLD_LEAD, Mark.COLON}
    certain = sum(label.is_sure for label in labels) if has_colon else with_role
    if certain >= len(labels) / 4 and (certain > 1 or mark is Mark.BOLD_LEAD or with_role or len(paragraphs) < _SHORT):
        return True
    named = [label for label in labels if label.shape is not Shape.NAMELESS]
    # "He said:" comes back in a novel too, but seldom.
    is_sparse = mark is Mark.COLON and len(labels) < len(paragraphs) / 10
    if _returns(named if is_sparse else labels) >= max(1, len(labels) / 5):
        return True
    is_dense = len(labels) >= len(paragraphs) / 4 and len(named) >= max(2, len(labels) / 2)
    return is_dense and (has_colon or (mark is Mark.STYLE and not paragraphs[first].is_heading))


def _returns(labels: Sequence[Label]) -> int:
    """How often someone takes the floor again after another had it."""
    keys = [key for key, _ in itertools.groupby(label.key for label in labels)]
    return len(keys) - len(set(keys))


def _credible(group: Sequence[Found]) -> Iterator[Found]:
    """The members of an accepted layout, less those that are far less like a name than the rest."""
    counts = Counter(found.label.key for found in group)
    roles = {name_key(found.label.role) for found in group}
    strength = [_strength(found.label) for found in group]
    usual = sorted(strength)[len(group) // 3]
    for i, found in enumerate(group):
        label, mark = found.label, found.mark
        is_known = label.key in roles or counts[label.key] >= max(2, len(group) / (5 if mark is Mark.LINE else 10))
        interrupts = 0 < i < len(group) - 1 and group[i - 1].label.key == group[i + 1].label.key
        is_brief = i + 1 < len(group) and group[i + 1].paragraph - found.paragraph == (1 if found.speech else 2)
        least = {
            Mark.STYLE: 0,
            Mark.BOLD_LEAD: 2 if usual == _CERTAIN and not (interrupts and is_brief) else 0,
            Mark.COLON: 0 if interrupts and is_brief and len(label.name.split()) <= 3 else min(max(usual, 1), 2),
            Mark.BOLD_LINE: max(usual, 1),
            Mark.LINE: max(usual, 2),
        }[mark]
        if strength[i] >= least or is_known:
            yield found


def _strength(label: Label) -> int:
    """How like a person's name it is: 0 not at all, 1 one capitalised word, 2 more than that, or certain."""
    if label.is_sure or (label.role and label.shape is not Shape.NAME_FIRST):
        return _CERTAIN
    if label.shape is Shape.NAMELESS:
        # "Minister for the sea Ann Lind" ends with a name, though where it starts cannot be told.
        return 2 if len(words := label.name.split()) > 2 and all(map(is_name_like, words[-2:])) else 0
    return 2 if " " in label.name or label.role or label.name.isupper() else 1


def _strays(candidates: Sequence[Found], labels: Sequence[Found]) -> Iterator[Found]:
    """Labels that lost their formatting, known by a name, role or shape that the others have."""
    marks = {found.mark for found in labels}
    shapes = {found.label.shape for found in labels}
    known = {found.label.key for found in labels} | {name_key(found.label.role) for found in labels} - {""}
    styles = tuple({found.style for found in labels} - {""})
    for found in candidates if labels else ():
        label = found.label
        is_known = name_key(label.role) in known or (label.key in known and (not label.role or label.shape in shapes))
        is_typical = label.is_sure and label.shape in shapes - {Shape.BARE}
        match found.mark:
            case Mark.LINE:
                is_label = is_typical and bool(label.role) and is_known
            case Mark.COLON:
                is_label = is_typical or (is_known and (bool(label.role) or Mark.BOLD_LEAD in marks))
            case _:
                is_label = is_typical or is_known or found.style.startswith(styles)
        if is_label or (found.mark is not Mark.LINE and _is_plainly_a_person(label)):
            yield found
