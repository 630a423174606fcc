"""SRT and WebVTT.

webvtt-py passes over a bad cue without a word, and takes `< b and c >` for a tag.
"""

import html
from collections.abc import Iterator
from pathlib import Path

import regex

from corpus.formats.reading import MAX_BYTES_FOR_ONE_RECORDING, Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.timed import audio_for, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from corpus.reading.tables import split_lines

_NOT_A_CUE = regex.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_TIMES = regex.compile(r"(\S+?)\s*+-->\s*(\S+)")
_VOICE = regex.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]++)>")
# Ruby text repeats what it stands over, as a guide to reading it. {\an8} is a position.
_MARKUP = regex.compile(r"<rt\b[^<>]*+>[^<]*+|</?[A-Za-z][^<>]*+>|<\d[\d:.]*+>|\{\\[^{}]*+\}")
_LINE_BREAK = regex.compile(r"<(?i:br) ?/?>|\\N")
_DIALOGUE_DASH = regex.compile(r"^[^\S\n]*+[-–]\s+", regex.MULTILINE)


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) in {".srt", ".vtt"}


def read(path: Path, reading: Reading) -> Found:
    audio = audio_for(path, reading)

    def utterances(place: str, lines: list[str]) -> Iterator[Utterance]:
        index = next((index for index, line in enumerate(lines[:2]) if "-->" in line), None)
        if index is None or not (times := _TIMES.match(lines[index])):
            raise ValueError("this is not a cue, which needs `start --> end`; correct or remove it")
        cue = _LINE_BREAK.sub("\n", "\n".join(lines[index + 1 :]))
        voices = {voice.strip() for voice in _VOICE.findall(cue)}
        if text := as_string(html.unescape(_DIALOGUE_DASH.sub("", _MARKUP.sub("", cue)))):
            speaker = speaker_named(html.unescape(voices.pop())) if len(voices) == 1 else ""
            yield Utterance(path, place, audio, text, read_time(times[1]), read_time(times[2]), speaker=speaker)

    return each(path, _blocks(reading.text(path, limit=MAX_BYTES_FOR_ONE_RECORDING)), utterances)


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    """A cue runs to the next one, so empty lines that are doubled or missing do no harm."""
    lines = [line.strip() for line in split_lines(text)]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    blocks: list[tuple[int, list[str]]] = []
    for (number, line), (_, following) in zip(filled, [*filled[1:], (0, "")], strict=False):
        block, is_apart = blocks[-1][1] if blocks else [], number > 1 and not lines[number - 2]
        has_times = any("-->" in earlier for earlier in block[:2])
        awaits_times = len(block) == 1 and not has_times and not _NOT_A_CUE.match(block[0])
        awaits_text = has_times and "-->" in block[-1]
        names_a_cue = "-->" in following and (line.isdecimal() or (is_apart and not awaits_text))
        if not blocks or (not awaits_times if "-->" in line else names_a_cue or (is_apart and not awaits_text)):
            blocks.append((number, []))
        blocks[-1][1].append(line)
    return ((f"line {number}", block) for number, block in blocks if not _NOT_A_CUE.match(block[0]))
