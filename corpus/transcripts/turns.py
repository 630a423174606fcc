"""Reading a transcript into speaker turns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from corpus.transcripts.html import read_html
from corpus.transcripts.label import Label, Shape
from corpus.transcripts.layout import find_labels
from corpus.transcripts.names import name_key
from corpus.transcripts.notes import Note, take_notes
from corpus.transcripts.paragraph import Paragraph
from corpus.transcripts.plain import read_plain
from corpus.transcripts.roster import Flag, Lookup, Roster
from corpus.transcripts.word import read_docx
from voxloom.speech.errors import BadFileError

READER_VERSION = 2
"""Raise it when the same file would give other turns, so that stored transcripts are read again."""

READERS: dict[str, Callable[[Path], list[Paragraph]]] = {
    ".docx": read_docx,
    ".html": read_html,
    ".htm": read_html,
    ".xhtml": read_html,
    ".txt": read_plain,
}
UNREADABLE = {".doc": "Word's old format", ".rtf": "Rich Text", ".odt": "an OpenDocument file"}

_RUNS_ON = regex.compile(r"[\p{Ll},]$")


@dataclass(frozen=True, slots=True)
class Turn:
    """One printed label and the speech under it. A text with no labels is one turn with no speaker."""

    speaker: str
    role: str
    name: str
    """The person's name as printed, here or where the transcript first gave this role."""
    lookup: Lookup
    text: str
    """Paragraphs, one on a line, without notes or headings."""
    notes: Sequence[Note]


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: Sequence[Turn]
    front_matter: str = ""
    """What stands before the first label."""


def read_transcript(path: Path, roster: Roster | None = None) -> Transcript:
    suffix = path.suffix.lower()
    if suffix in UNREADABLE:
        raise BadFileError(path, f"this is {UNREADABLE[suffix]}; save it as .docx")
    if suffix not in READERS:
        raise BadFileError(path, "this is not a kind of transcript that can be read; save it as .docx, .html or .txt")
    transcript = split_into_turns(READERS[suffix](path), roster or Roster())
    if not any(turn.text for turn in transcript.turns):
        raise BadFileError(path, "it holds no text; check that it was saved whole")
    return transcript


def split_into_turns(paragraphs: Sequence[Paragraph], roster: Roster) -> Transcript:
    labels = find_labels(paragraphs, roster)
    if not labels:
        return Transcript([Turn("", "", "", Lookup(), *_speech(paragraphs, in_prose=True))])
    identities = _identities([found.label for found in labels], roster)
    ends = [*(found.paragraph for found in labels[1:]), len(paragraphs)]
    turns = []
    for found, end, (name, lookup) in zip(labels, ends, identities, strict=True):
        text, notes = _speech([Paragraph(found.speech), *paragraphs[found.paragraph + 1 : end]], in_prose=False)
        turns.append(Turn(found.label.speaker, found.label.role, name, lookup, text, notes))
    return Transcript(turns, "\n".join(paragraph.text for paragraph in paragraphs[: labels[0].paragraph]))


def _identities(labels: Sequence[Label], roster: Roster) -> Iterator[tuple[str, Lookup]]:
    """A bare role means the person who has it in this transcript, if only one does."""
    holders: dict[str, dict[str, str]] = defaultdict(dict)
    for label in labels:
        holders[name_key(label.role)][label.key] = label.name
    lookups: dict[str, Lookup] = {}
    for label in labels:
        holder = {} if label.role else holders.get(label.key, {})
        name = next(iter(holder.values())) if len(holder) == 1 else label.name
        if name not in lookups:
            is_role = len(holder) > 1 or (not holder and label.shape is Shape.NAMELESS)
            lookups[name] = Lookup(flag=Flag.ROLE_ONLY) if is_role else roster.look_up(name)
        yield name, lookups[name]


def _speech(paragraphs: Sequence[Paragraph], *, in_prose: bool) -> tuple[str, list[Note]]:
    lines: list[str] = []
    notes: list[Note] = []
    length, after_heading = 0, False
    for paragraph in paragraphs:
        after_heading = not in_prose and _is_heading(paragraph, lines[-1] if lines else "", after_heading=after_heading)
        line, found = (
            ("", [Note(0, paragraph.text)]) if after_heading else take_notes(paragraph.text, in_prose=in_prose)
        )
        start = length + bool(lines and line)
        notes += [Note(start + note.at, note.text) for note in found]
        if line:
            lines.append(line)
            length = start + len(line)
    return "\n".join(lines), notes


def _is_heading(paragraph: Paragraph, line_before: str, *, after_heading: bool) -> bool:
    """A bold title is speech where it carries on the chair's sentence. A heading's reference number goes with it."""
    if after_heading and not regex.search(r"\p{L}{2}", paragraph.text):
        return True
    carries_on = paragraph.text[:1].islower() or _RUNS_ON.search(line_before[-1:])
    return paragraph.is_heading or (paragraph.all_bold and not carries_on)
