"""Sentences as CSV with ids, and the same read back from a model that may have kept to that only loosely."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping

import regex

LONGEST_REPLY = 10**6

_THINKING = regex.compile(r"(?s)\A.*</think>|<think>.*")
_ID = regex.compile(r"""(?i)["'*`]{0,9}+(?<![\p{L}\p{N}])(s[0-9]{6})(?![0-9])["'*`]*+[ ]*+[,;:|\t，][ \t]*+""")
_UNSTORABLE = regex.compile(r"[\0\p{Cs}]")
_QUOTES = {'"': '"', "“": "”"}


def ids_for(keys: Iterable[str]) -> dict[str, str]:
    """The key for each id. They do not count up, so a model that numbers its lines afresh matches none."""
    ids: dict[str, str] = {}
    for key in keys:
        number = int(key[:8], 16)
        while (name := f"s{number % 10**6:06}") in ids:
            number += 7919
        ids[name] = key
    return ids


def as_csv(sentences: Mapping[str, str]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([("id", "text"), *sentences.items()])
    return out.getvalue()


def read_reply(reply: str, asked: Mapping[str, str], *, is_cut_off: bool = False) -> dict[str, str]:
    """The text for each id in `asked` that has just one, whole. `asked` has the sentences that were sent."""
    lines, found = _THINKING.sub("", _UNSTORABLE.sub("", reply[:LONGEST_REPLY])).split("\n"), defaultdict(set)
    for line in lines[:-1] if is_cut_off or len(reply) > LONGEST_REPLY else lines:
        # Splitting at each id also parts two rows whose line break was lost.
        _, *parts = _ID.split(line)
        for name, rest in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
            if name in asked and (text := _cell(rest, asked[name])):
                found[name].add(text)
    # A model may print its input before its answer.
    texts = {name: own - {asked[name]} or own for name, own in found.items()}
    return {name: own.pop() for name, own in texts.items() if len(own) == 1}


def _cell(rest: str, sentence: str) -> str:
    rest = rest.strip().removesuffix("```").rstrip("|,; \t")
    for echo in (f'"{sentence.replace('"', '""')}"', sentence):
        if (
            (after := rest.removeprefix(echo).lstrip(" ")) != rest
            and after[:1] in {",", "|", "\t"}
            and after[1:].strip()
        ):
            # Unquoted, it could as well be the sentence with a clause added.
            rest = after[1:].strip() if echo != sentence or not after.startswith(", ") else rest
            break
    if closing := _QUOTES.get(rest[:1]):
        if closing == '"' and rest.count('"') % 2:
            return ""
        if len(rest) > 1 and rest.endswith(closing):
            return rest[1:-1].replace('""', '"').replace('\\"', '"').strip()
        if closing not in rest[1:]:
            return ""
    return rest
