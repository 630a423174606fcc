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


def ask(writer: Writer, sentences: Mapping[str, str], *, tokens_left: int | None = None) -> Iterator[Settled]:
    """Each answer as it comes. After a failure, those under way are still given, since they are paid for."""
    waiting = deque(_batches(sentences, writer.batch_size, 1))
    failure: VoxloomError | None = None
    under_way: dict[Future[Answer], tuple[_Request, int]] = {}
    pool = ThreadPoolExecutor(writer.concurrency)
    try:
        while under_way or (waiting and not failure):
            while waiting and not failure and len(under_way) < writer.concurrency:
                most, reserved = None, 0
                if tokens_left is not None:
                    sent, least = writer.cost(waiting[0].sentences)
                    most = min(tokens_left - sum(own for _, own in under_way.values()) - sent, least + _ROOM_TO_THINK)
                    if most < least:
                        failure = None if under_way else BudgetError()
                        break
                    reserved = sent + most
                request = waiting.popleft()
                under_way[pool.submit(writer.reword, request.sentences, most_tokens=most)] = request, reserved
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                request, _ = under_way.pop(future)
                try:
                    answer = future.result()
                except VoxloomError as error:
                    failure = failure or error
                    continue
                tokens_left = None if tokens_left is None else tokens_left - answer.tokens_in - answer.tokens_out
                lacking = {key: text for key, text in request.sentences.items() if key not in answer.texts}
                if is_asked_again := request.attempt < writer.tries:
                    # In smaller batches, so that one sentence that is refused takes no others with it.
                    size = max(writer.batch_size // _SHRINKING**request.attempt, 1)
                    waiting.extend(_batches(lacking, size, request.attempt + 1))
                yield Settled(answer, [] if is_asked_again else list(lacking))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise failure


def _batches(sentences: Mapping[str, str], size: int, attempt: int) -> list[_Request]:
    return [_Request(dict(batch), attempt) for batch in itertools.batched(sentences.items(), size)]
