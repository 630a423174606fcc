"""Asking for many sentences: in batches, side by side, again for those left out, and within a budget."""

import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from augmentation.paraphrase.interface import Answer, Writer
from voxloom.speech.errors import VoxloomError

_SHRINKING = 5
_ROOM_TO_THINK = 4096


class BudgetError(VoxloomError):
    def __init__(self) -> None:
        super().__init__("the budget of tokens is spent; run the same command again to go on from what is stored")


class Settled(NamedTuple):
    answer: Answer
    given_up: list[str]
    """The keys that it left out, and that will not be asked for again."""


class _Request(NamedTuple):
    sentences: dict[str, str]
    attempt: int


class _Allowance(NamedTuple):
    most: int | None = None
    """The tokens that its answer may have."""
    reserved: int = 0
    is_short: bool = False
    """It is all that the budget has left, and less than a model may need."""


def ask(writer: Writer, sentences: Mapping[str, str], *, tokens_left: int | None = None) -> Iterator[Settled]:
    """Each answer as it comes. After a failure, those under way are still given, since they are paid for."""
    waiting = deque(_batches(sentences, writer.batch_size, 1))
    failure: VoxloomError | None = None
    under_way: dict[Future[Answer], tuple[_Request, _Allowance]] = {}
    pool = ThreadPoolExecutor(writer.concurrency)
    try:
        while under_way or (waiting and not failure):
            while waiting and not failure and len(under_way) < writer.concurrency:
                reserved = sum(own.reserved for _, own in under_way.values())
                allowed = _Allowance() if tokens_left is None else _allow(writer, waiting[0], tokens_left - reserved)
                # Those under way will give back most of what they reserved.
                if not allowed or (allowed.is_short and under_way):
                    failure = None if under_way else BudgetError()
                    break
                request = waiting.popleft()
                under_way[pool.submit(writer.reword, request.sentences, most_tokens=allowed.most)] = request, allowed
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                request, given = under_way.pop(future)
                try:
                    answer = future.result()
                except VoxloomError as error:
                    failure = failure or error
                    continue
                tokens_left = None if tokens_left is None else tokens_left - answer.tokens_in - answer.tokens_out
                lacking = {key: text for key, text in request.sentences.items() if key not in answer.texts}
                if lacking and given.is_short and answer.tokens_out >= (given.most or 0):
                    failure, lacking = failure or BudgetError(), {}
                if is_asked_again := request.attempt < writer.tries:
                    # In smaller batches, so that one sentence that is refused takes no others with it.
                    size = max(writer.batch_size // _SHRINKING**request.attempt, 1)
                    waiting.extend(_batches(lacking, size, request.attempt + 1))
                yield Settled(answer, [] if is_asked_again else list(lacking))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise failure


def _allow(writer: Writer, request: _Request, tokens_left: int) -> _Allowance | None:
    """A reasoning model's thinking counts towards its limit, so each attempt has more room for that."""
    sent, least = writer.cost(request.sentences)
    most = min(tokens_left - sent, ample := least + _ROOM_TO_THINK * request.attempt)
    return _Allowance(most, sent + most, most < ample) if most >= least else None


def _batches(sentences: Mapping[str, str], size: int, attempt: int) -> list[_Request]:
    return [_Request(dict(batch), attempt) for batch in itertools.batched(sentences.items(), size)]
