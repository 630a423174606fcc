"""Pairing by the sessions CSV, then by file name, then by subfolder."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from corpus.pairing.folder import list_folder
from corpus.pairing.listing import read_listing
from corpus.pairing.plan import SessionPlan, comparable, default_name
from corpus.reading.boundary import ANYWHERE, Boundary
from corpus.transcripts.turns import READERS, UNREADABLE
from voxloom.speech.errors import BadFileError, VoxloomError


@dataclass(frozen=True, slots=True)
class Pairing:
    sessions: list[SessionPlan]
    unpaired: list[Path]
    """Recordings whose transcript must be found by what they say."""
    passed_over: list[Path]
    problems: list[BadFileError]


def pair_folder(folder: Path, *, listing: Path | None = None, boundary: Boundary = ANYWHERE) -> Pairing:
    contents = list_folder(folder, boundary)
    if not (contents.transcripts or contents.recordings or contents.problems):
        raise VoxloomError(
            f"{folder}: it holds no recordings, and no .docx, .html or .txt transcripts; check the folder"
        )
    plans, problems = read_listing(listing, folder, contents) if listing else ([], [])
    passed_over = list(contents.others)
    listed = {plan.transcript for plan in plans}
    preference = [*READERS, *UNREADABLE]
    for versions in _grouped(contents.transcripts, _stem_path).values():
        if not listed.intersection(versions):
            best = min(versions, key=lambda path: preference.index(path.suffix.lower()))
            plans.append(SessionPlan(default_name(best, folder), best))
            listed.add(best)
        passed_over += [path for path in versions if path not in listed]

    taken = {path for plan in plans for path in plan.recordings}
    left = [path for path in contents.recordings if path not in taken]
    left = _pair_by_name(left, plans, _stem_path)
    left = _pair_by_subfolder(left, plans, folder)
    left = _pair_by_name(left, plans, lambda path: comparable(path.stem))
    return Pairing(plans, left, passed_over, contents.problems + problems)


def _pair_by_name(recordings: list[Path], plans: list[SessionPlan], key: Callable[[Path], str]) -> list[Path]:
    """Returns the recordings that are left."""
    by_transcript = {plan.transcript: plan for plan in plans}
    transcripts, taken = _grouped(by_transcript, key), set()
    for name, namesakes in _grouped(recordings, key).items():
        is_clear = len(transcripts[name]) == 1 and len({path.parent for path in namesakes}) == 1
        if is_clear and not (plan := by_transcript[transcripts[name][0]]).recordings:
            plan.recordings += namesakes
            taken |= set(namesakes)
    return [path for path in recordings if path not in taken]


def _pair_by_subfolder(recordings: list[Path], plans: list[SessionPlan], top: Path) -> list[Path]:
    """A subfolder with one transcript is one session, unless that transcript has a partner of its own name."""
    within: dict[Path, list[SessionPlan]] = defaultdict(list)
    for plan in plans:
        for parent in plan.transcript.relative_to(top).parents[:-1]:
            within[parent].append(plan)
    free = {plan.transcript for plan in plans if not plan.recordings}
    left = []
    for path in recordings:
        nearest = next((within[parent] for parent in path.relative_to(top).parents if parent in within), [])
        if len(nearest) == 1 and nearest[0].transcript in free:
            nearest[0].recordings.append(path)
        else:
            left.append(path)
    return left


def _stem_path(path: Path) -> str:
    return comparable(path.with_suffix(""))


def _grouped(paths: Iterable[Path], key: Callable[[Path], str]) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups
