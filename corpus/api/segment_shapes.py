"""What requests about segments hold, and what their answers hold."""

from typing import Annotated, Literal

from drf_spectacular.utils import inline_serializer
from pydantic import Field
from rest_framework import serializers

from corpus.filters import Seconds as Time
from corpus.filters import SegmentFilter
from corpus.models import Segment
from voxloom.jobs.api.records import Seconds
from voxloom.jobs.filtering import Id
from voxloom.jobs.registry import Options


class SegmentSerializer(serializers.ModelSerializer):  # type: ignore[type-arg]
    corpus = serializers.CharField(source="corpus.name")
    session = serializers.IntegerField(source="recording.session_id", allow_null=True)
    start, end, duration = Seconds(), Seconds(), Seconds(source="span.length")
    speaker = serializers.CharField(source="speaker.name", allow_null=True)
    speaker_id = serializers.IntegerField(allow_null=True)
    gender = serializers.SerializerMethodField()
    age_min = serializers.IntegerField(source="youngest", allow_null=True)
    age_max = serializers.IntegerField(source="oldest", allow_null=True)
    derived_from = serializers.ListField(source="sources", child=serializers.IntegerField())
    audio = serializers.URLField(source="audio_url")

    class Meta:
        model = Segment
        exclude = ("words", "source_key")

    def get_gender(self, segment: Segment) -> str:
        return segment.speaker.gender if segment.speaker else segment.gender


class Edited(SegmentSerializer):
    change = serializers.UUIDField(allow_null=True, help_text="Revert this to undo it. Null if nothing was different.")


class _Versioned(Options):
    version: Id | None = None
    """The one that you read. Without it, a segment that someone else changed last is refused."""


class SegmentEdit(_Versioned):
    text: str = ""
    start: Time = 0
    """Seconds, on the recording."""
    end: Time = 0
    speaker_id: Id | None = None
    verdict: Literal["accepted", "rejected", ""] = ""


class SegmentSplit(_Versioned):
    character: Id
    """How many characters of the text go to the first half."""
    at: Time | None = None
    """Seconds, on the recording (default: between those words, as they were heard)."""


class SegmentMerge(_Versioned):
    other: Id
    """The segment before or after it."""
    other_version: Id | None = None


class AudioOptions(Options):
    context: bool = False
    """With 1.5 s on each side, where consent allows."""


class QueueOptions(SegmentFilter):
    after: Annotated[str, Field(pattern=r"^(-?[0-9]{1,9}(\.[0-9]{1,20})?(e-?[0-9]{1,2})?,[0-9]{1,18})?$")] = ""
    """What the last answer gave as `next`."""


REPLACED = inline_serializer("Replaced", {"change": serializers.UUIDField(), "segments": SegmentSerializer(many=True)})


class Reviewed(SegmentSerializer):
    place = serializers.CharField(source="recording.name")
    marked_text = serializers.ListField(
        child=serializers.ListField(), help_text="Pairs of text and whether it differs."
    )
    marked_heard = serializers.ListField(child=serializers.ListField())
    window = serializers.ListField(child=Seconds(), help_text="Where the audio with its context starts and ends.")
    following = serializers.DictField(
        allow_null=True, help_text="The id, version and text of the next in its recording."
    )
