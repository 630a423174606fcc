"""ORC-WER and tcpWER, which MeetEval computes."""

import math
from collections.abc import Sequence
from decimal import Decimal
from importlib.util import find_spec
from typing import Any

from voxloom.speech.errors import VoxloomError
from voxloom.speech.scoring.counts import Counts, Step, count_errors
from voxloom.speech.scoring.streams import Said, Scored, Stream, by_speaker, joined

_MOST_CELLS = 3 * 10**8
_MOST_STREAMS, _MOST_SPEAKERS = 10, 20


def orc(reference: Sequence[Said], hypothesis: Sequence[Said]) -> Scored:
    """Each of the reference's utterances goes to whichever output stream suits it."""
    reference, hypothesis = _spoken(reference), _spoken(hypothesis)
    if not (reference and hypothesis):
        return _one_sided(reference, hypothesis)
    streams = {name: joined(parts).split() for name, parts in by_speaker(hypothesis).items()}
    if len(streams) > _MOST_STREAMS or len(reference) * math.prod(len(s) + 1 for s in streams.values()) > _MOST_CELLS:
        raise VoxloomError("ORC-WER grows with the product of the streams' lengths, and these are too long; use tcpwer")
    untimed = ([Said(part.text, part.speaker) for part in side] for side in (reference, hypothesis))
    result = _meeteval().wer.orc_word_error_rate(*map(_seglst, untimed), reference_sort=False, hypothesis_sort=False)
    given = by_speaker([Said(part.text, name) for part, name in zip(reference, result.assignment, strict=True)])
    return Scored(
        _counts(result), [Stream((None, name), joined(given.get(name, ())).split(), streams[name]) for name in streams]
    )


def tcp(reference: Sequence[Said], hypothesis: Sequence[Said], collar_s: float) -> Scored:
    """As cpWER, but a word matches only one that is within `collar_s` of it."""
    reference, hypothesis = _spoken(reference), _spoken(hypothesis)
    if any(part.start is None or part.end is None for part in (*reference, *hypothesis)):
        raise VoxloomError("tcpWER needs the times of both sides; give STM, CTM or SegLST files")
    if not (reference and hypothesis):
        return _one_sided(reference, hypothesis)
    mine, theirs, collar = by_speaker(reference), by_speaker(hypothesis), Decimal(str(collar_s))
    if max(len(mine), len(theirs)) > _MOST_SPEAKERS:
        raise VoxloomError(f"tcpWER takes up to {_MOST_SPEAKERS} speakers in a recording; use cpwer")
    timed = _meeteval().wer.wer.time_constrained
    result = timed.time_constrained_minimum_permutation_word_error_rate(
        _seglst(reference), _seglst(hypothesis), collar=collar
    )
    streams = []
    for speakers in result.assignment:
        said, heard, steps = mine.get(speakers[0], []), theirs.get(speakers[1], []), None
        if said and heard:
            pairs = timed.align(_seglst(said), _seglst(heard), collar=collar, style="seglst")
            steps = [Step.between(*(side["words"] if side else "" for side in pair)) for pair in pairs]
        streams.append(Stream(speakers, joined(said).split(), joined(heard).split(), steps))
    return Scored(_counts(result), streams)


def _spoken(said: Sequence[Said]) -> list[Said]:
    return [part._replace(text=text) for part in said if (text := " ".join(joined([part]).split()))]


def _one_sided(reference: Sequence[Said], hypothesis: Sequence[Said]) -> Scored:
    stream = Stream((None, None), joined(reference).split(), joined(hypothesis).split())
    return Scored(count_errors(stream.reference, stream.hypothesis), [stream])


def _seglst(said: Sequence[Said]) -> Any:
    """MeetEval reads times as decimals, so that a word on the collar's edge falls one way only."""
    segments = (
        {"session_id": "", "speaker": part.speaker, "words": part.text}
        | ({} if part.start is None else {"start_time": Decimal(str(part.start)), "end_time": Decimal(str(part.end))})
        for part in said
    )
    return _meeteval().io.SegLST(list(segments))


def _counts(result: Any) -> Counts:
    return Counts(int(result.substitutions), int(result.deletions), int(result.insertions), int(result.length))


def _meeteval() -> Any:
    if not find_spec("meeteval"):
        raise VoxloomError("this metric needs MeetEval; install Voxloom with its `meeteval` extra")
    import meeteval

    return meeteval
