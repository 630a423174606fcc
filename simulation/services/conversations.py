"""One simulated conversation, to see and to hear."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from corpus.services.cuts import frozen_cuts
from simulation.models import Simulation
from voxloom.speech.cuts import Cut


class Conversation(NamedTuple):
    windows: list[Cut]
    is_audible: bool
    neighbours: tuple[str | None, str | None]

    @property
    def whole(self) -> Cut:
        """Its windows laid out on its own clock."""
        tracks = [replace(track, offset=cut.offset + track.offset) for cut in self.windows for track in cut.tracks]
        parts = [replace(part, span=part.span.shifted(cut.offset)) for cut in self.windows for part in cut.supervisions]
        return replace(self.windows[0], tracks=tuple(tracks), supervisions=tuple(parts), offset=0)


def conversation_of(simulation: Simulation, name: str) -> Conversation | None:
    """With no name, its first."""
    names: Any = (cuts := simulation.dataset.cuts).values_list("conversation", flat=True)
    own = cuts.filter(conversation=name or names.first())
    if not (windows := list(frozen_cuts(own))):
        return None
    neighbours = names.filter(pk__lt=windows[0].cut_id).last(), names.filter(pk__gt=windows[-1].cut_id).first()
    return Conversation(windows, own.audible().count() == len(windows), neighbours)
