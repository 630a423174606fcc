"""Reading a file row by row, so that a fault names its row."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from voxloom.speech.cuts import one_line
from voxloom.speech.errors import BadFileError

_SHOWN = 500


def each[T, R](
    file: Path, items: Iterable[tuple[str, T]], read: Callable[[str, T], Iterable[R]]
) -> Iterator[R | BadFileError]:
    """Read each item at its place in the file. One that is bad is reported, and the rest go on."""
    for place, item in items:
        try:
            yield from read(place, item)
        except KeyError as error:
            yield fault(file, place, f"it has no {error}; add it")
        except (BadFileError, ValueError) as error:
            yield fault(file, place, error)
        except (AttributeError, IndexError, OverflowError, TypeError):
            yield fault(file, place, "it is not laid out as this format asks; correct or remove it")


def every[T, R](file: Path, items: Iterable[tuple[str, T]], read: Callable[[T], Iterable[R]]) -> Iterator[R]:
    """As `each`, but one that is bad refuses the file."""
    for found in each(file, items, lambda _, item: read(item)):
        if isinstance(found, BadFileError):
            raise found
        yield found


def fault(file: Path, place: str, cause: object) -> BadFileError:
    """A cause quotes the file, so it is made one line. A long one keeps its two ends: the place and the remedy."""
    line = one_line(f"{place}: {cause}".replace("\0", ""))
    return BadFileError(file, line if len(line) <= 2 * _SHOWN else f"{line[:_SHOWN]}…{line[-_SHOWN:]}")
