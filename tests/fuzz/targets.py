"""Each parser, with what must hold for any input. The fuzzer and the Hypothesis tests both run these."""

import math
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex
from docx.opc.constants import CONTENT_TYPE, NAMESPACE, RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls

from augmentation.paraphrase.replies import as_csv, read_reply
from corpus.formats.placing import channel_of, span_of
from corpus.formats.readers import plan_reading, read_all
from corpus.formats.reading import Reading
from corpus.formats.speaker_sheet import read_speaker_sheet
from corpus.formats.values import as_string
from corpus.formats.writers import WRITERS
from corpus.formats.writing import ExportFolder, Writing
from corpus.reading.boundary import Boundary
from corpus.reading.dates import read_dates
from corpus.transcripts.layout import find_labels
from corpus.transcripts.notes import take_notes
from corpus.transcripts.paragraph import clean, from_runs
from corpus.transcripts.roster import Member, Roster, read_roster
from corpus.transcripts.turns import read_transcript, split_into_turns
from simulation.timing.files import read_corpora
from tests.fuzz import samples
from training.evaluation.files import read_items
from voxloom.speech.cuts import Cut, Source, Supervision, Track
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.spans import Span, to_samples

PIECES = [
    *"\"'()[]{}<>/\\|*,;:.-_=&!#\t\n\r\f\0 019aJ\xa0\u2028²٣（ß",
    *["-1", "1e400", "1e-5", "nan", "inf", "NaN", "null", "[]", "{}", "9" * 400, "\\n", "\\ud800", "://", "-->"],
    *["J. ", " (1)", " b)", "End. Next", '","', "item [", "<o>", "<td>", "<b>", "<think>", "s000001,"],
]
LENGTH = to_samples(3600)
_ROSTER = Roster([Member("Ján Novák"), Member("Jozef Novák"), Member("Ann Lind", aliases=["The chair"])])


class Target(NamedTuple):
    check: Callable[[str, Path], None]
    sample: str

    def run(self, text, folder):
        """A parser may refuse its input, but only in one line."""
        try:
            self.check(text, folder)
        except VoxloomError as error:
            assert_is_one_line(error)


def assert_is_one_line(error):
    assert "\n" not in str(error)
    assert str(error).encode()


def letters(*texts):
    return Counter(filter(str.isalnum, "".join(texts)))


def saved(folder, name, text):
    (folder / "a.wav").touch()
    (folder / name).write_text(text, newline="")
    return folder / name


def reading_in(folder, **options):
    return Reading(folder, encoding="utf-8", boundary=Boundary([folder]), **options)


def rows_of(path, only=None, **options):
    reading = reading_in(path.parent, **options)
    return list(read_all(plan_reading(path, reading, only=only), reading))


def saved_docx(path, body, styles=""):
    """Only the parts that are read."""

    def relation(kind, part):
        link = f'<Relationship Id="r" Type="{kind}" Target="{part}.xml"/>'
        return f'<Relationships xmlns="{NAMESPACE.OPC_RELATIONSHIPS}">{link}</Relationships>'

    kinds = {"document": CONTENT_TYPE.WML_DOCUMENT_MAIN, "styles": CONTENT_TYPE.WML_STYLES}
    types = "".join(f'<Override PartName="/{part}.xml" ContentType="{kind}"/>' for part, kind in kinds.items())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{NAMESPACE.OPC_CONTENT_TYPES}">{types}</Types>')
        archive.writestr("_rels/.rels", relation(RELATIONSHIP_TYPE.OFFICE_DOCUMENT, "document"))
        archive.writestr("_rels/document.xml.rels", relation(RELATIONSHIP_TYPE.STYLES, "styles"))
        archive.writestr("document.xml", f"<w:document {nsdecls('w')}>{body}</w:document>")
        archive.writestr("styles.xml", f"<w:styles {nsdecls('w')}>{styles}</w:styles>")
    return path


def labels(text, folder):
    """Every letter that is not in a label is in the speech, a note or the front matter, once."""
    paragraphs = []
    for line in text.split("\n"):
        style, _, words = line.rpartition("|")
        paragraphs += from_runs([(part, i % 2 == 1) for i, part in enumerate(words.split("*"))], style=style)
    speech = {found.paragraph: found.speech for found in find_labels(paragraphs, _ROSTER)}
    assert all(paragraphs[index].text.endswith(said) for index, said in speech.items())
    transcript = split_into_turns(paragraphs, _ROSTER)
    kept = [part.text for turn in transcript.turns for part in (turn, *turn.notes)]
    assert letters(transcript.front_matter, *kept) == letters(
        *(speech.get(i, p.text) for i, p in enumerate(paragraphs))
    )
    assert all(0 <= note.at <= len(turn.text) for turn in transcript.turns for note in turn.notes)


def notes(text, folder):
    """With the notes put back where they stood, the letters are the paragraph's, in order."""
    for in_prose in (False, True):
        speech, found = take_notes(paragraph := clean(text), in_prose=in_prose)
        places = [0, *(note.at for note in found)]
        pieces = [speech[start : note.at] + note.text for start, note in zip(places, found, strict=False)]
        whole = "".join(pieces) + speech[places[-1] :]
        assert list(filter(str.isalnum, whole)) == list(filter(str.isalnum, paragraph))


def transcript(path):
    assert all("\0" not in turn.text + turn.speaker for turn in read_transcript(path, _ROSTER).turns)


def roster(text, folder):
    with suppress(BadFileError):
        assert all(isinstance(row.key, str) for row in read_speaker_sheet(Path("s.csv"), text))
    found = read_roster(saved(folder, "roster.csv", text))
    for member in found.members[:3]:
        lookup = found.look_up(member.name)
        assert bool(lookup.member) != bool(lookup.flag)


def dates(text, folder):
    cells = dict(enumerate(map(as_string, text.split("\n"))))
    assert read_dates(Path("s.csv"), cells).keys() == {line for line, cell in cells.items() if cell}


def ingested(path, only, **options):
    """Each row is refused in one line, or can be stored."""
    for row in rows_of(path, only, **options):
        if isinstance(row, BadFileError):
            assert_is_one_line(row)
            continue
        assert b"\0" not in f"{row.text}{row.speaker}{row.gender}{row.accent}{row.language}".encode()
        with suppress(ValueError):
            span = span_of(row, LENGTH)
            assert 0 <= span.start < span.end <= LENGTH
            assert channel_of(row, 2) in {None, 0, 1}


def timed(path):
    for recordings in read_corpora([path], reading_in(path.parent)).values():
        assert all(0 <= start <= end for spoken in recordings.values() for start, end, _ in spoken)


def scored(path):
    for item in read_items([path], reading_in(path.parent), are_hypotheses=False):
        assert all(said.start is None or 0 <= said.start <= said.end < math.inf for said in item.said)


def file_read_by(name, *checks, only=None):
    def check(text, folder):
        path = saved(folder, name, text)
        if only:
            ingested(path, only)
        for other in checks:
            other(path)

    return check


def kaldi(text, folder):
    """Each different line of `text` gives an utterance or a problem."""
    parts = text.split("\f") + [""] * 4
    for name, part in zip(["wav.scp", "text", "segments", "utt2spk", "spk2gender"], parts, strict=False):
        saved(folder, name, part)
    ingested(folder / "wav.scp", "kaldi")
    rows = rows_of(folder / "wav.scp")
    lines = {tuple(line.split(maxsplit=1)) for _, line in reading_in(folder).lines(folder / "text")}
    assert len(rows) == len(lines) or any(isinstance(row, BadFileError) for row in rows)
    scored(folder / "text")


def eaf(text, folder):
    for tiers in ([], ["ft"]):
        ingested(saved(folder, "a.eaf", text), "eaf", tiers=tiers)


def replies(text, folder):
    asked = {"s000001": "Old one", "s000002": "Two"}
    for name, found in read_reply(text, asked).items():
        assert name in asked
        assert letters(found) <= letters(text)
    sentence = f"A {as_string(text)} z."
    if not regex.search(r"(?i)think>|\\|s\d{6}", sentence):
        assert read_reply(as_csv({"s000001": sentence}), asked) == {"s000001": sentence}


def round_trip(text, folder):
    """What an export writes, ingest reads back: the words, the times, and who is the same as whom."""
    source, cuts = Source(str(saved(folder, "a.wav", "")), "0", length=LENGTH, name="a"), []
    for number, line in enumerate(text.split("\n")[:4]):
        who, _, words = map(as_string, line.rpartition("|"))
        span = Span(start := 32_000 * number + len(line) % 8, start + 16_000)
        part = Supervision(Span(0, span.length), f"{words[:999]} z".strip(), f"{who[:99]}.x")
        cuts.append(Cut((Track(source, span),), (part,), f"c{number}", "a", start))
    files = {"kaldi": "wav.scp", "textgrid": "a.TextGrid"}
    for name in ("nemo", "lhotse", "kaldi", "csv", "stm", "seglst", "textgrid"):
        with (folder / "ledger").open("a+") as ledger:
            WRITERS[name].write(cuts, Writing(ExportFolder(folder, ledger)))
        rows = rows_of(folder / files.get(name, WRITERS[name].file), name)
        assert not [row for row in rows if isinstance(row, BadFileError)], name
        rows.sort(key=lambda row: row.start)
        assert [row.text for row in rows] == [cut.text for cut in cuts], name
        assert len({row.speaker for row in rows}) == len({cut.supervisions[0].speaker for cut in cuts}), name
        for row, cut in zip(rows, cuts, strict=True):
            assert math.dist(span_of(row, LENGTH), cut.tracks[0].span) < to_samples(0.001), name


TARGETS = {
    "labels": Target(labels, samples.LABELS),
    "notes": Target(notes, samples.NOTES),
    "plain": Target(file_read_by("a.txt", transcript), samples.PLAIN),
    "html": Target(file_read_by("a.html", transcript), samples.HTML),
    "docx": Target(lambda text, folder: transcript(saved_docx(folder / "a.docx", *text.split("\f")[:2])), samples.DOCX),
    "roster": Target(roster, samples.ROSTER),
    "dates": Target(dates, samples.DATES),
    "rttm": Target(file_read_by("a.rttm", timed), samples.RTTM),
    "stm": Target(file_read_by("a.stm", scored, timed, only="stm"), samples.STM),
    "ctm": Target(file_read_by("a.ctm", scored), samples.CTM),
    "seglst": Target(file_read_by("a.json", scored, timed, only="seglst"), samples.SEGLST),
    "kaldi": Target(kaldi, samples.KALDI),
    "table": Target(file_read_by("a.csv", only="csv"), samples.TABLE),
    "fleurs": Target(file_read_by("a.tsv", only="fleurs"), samples.FLEURS),
    "nemo": Target(file_read_by("a.jsonl", scored, only="nemo"), samples.NEMO),
    "lhotse": Target(file_read_by("cuts.jsonl", only="lhotse"), samples.LHOTSE),
    "textgrid": Target(file_read_by("a.TextGrid", timed, only="textgrid"), samples.TEXTGRID),
    "eaf": Target(eaf, samples.EAF),
    "subtitles": Target(file_read_by("a.vtt", only="subtitles"), samples.SUBTITLES),
    "replies": Target(replies, samples.REPLY),
    "round-trip": Target(round_trip, samples.ROUND_TRIP),
}
