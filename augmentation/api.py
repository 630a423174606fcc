"""Prompts, replies, voices, synthetic utterances, augmentations and ablations."""

from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from rest_framework import mixins, serializers

from augmentation import filters
from augmentation.models import Ablation, Augmentation, Paraphrase, Prompt, Reply, SyntheticUtterance, Voice
from voxloom.jobs.api.records import Records, whole
from voxloom.jobs.filtering import NameFilter


class PromptSerializer(serializers.ModelSerializer):  # type: ignore[type-arg]
    class Meta:
        model = Prompt
        fields = "__all__"
        validators = ()

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        prompt = Prompt.objects.get(pk=self.instance.pk) if self.instance else Prompt()
        for name, value in given.items():
            setattr(prompt, name, value)
        try:
            prompt.full_clean()
        except ValidationError as error:
            raise serializers.ValidationError(error.message_dict) from error
        return given | {"language": prompt.language}


class Prompts(mixins.CreateModelMixin, mixins.UpdateModelMixin, Records):
    queryset = Prompt.objects.all()
    serializer_class = PromptSerializer
    filters = NameFilter
    permissions: ClassVar = {
        "create": ["augmentation.add_prompt"],
        **dict.fromkeys(["update", "partial_update"], ("augmentation.change_prompt",)),
    }


class Replies(Records):
    queryset = Reply.objects.all()
    serializer_class = whole(Reply)
    filters = filters.ReplyFilter


class Paraphrases(Records):
    queryset = Paraphrase.objects.all()
    serializer_class = whole(Paraphrase)
    filters = filters.ParaphraseFilter


class Voices(Records):
    queryset = Voice.objects.prefetch_related("references")
    serializer_class = whole(Voice)
    filters = filters.VoiceFilter


class Utterances(Records):
    """To hear, accept or reject one, use its segment."""

    queryset = SyntheticUtterance.objects.select_related("segment")
    serializer_class = whole(
        SyntheticUtterance,
        **{name: serializers.CharField(source=f"segment.{name}") for name in ("text", "heard", "verdict")},
        cer=serializers.FloatField(source="segment.cer", allow_null=True),
        kept=serializers.BooleanField(source="segment.kept"),
    )
    filters = filters.UtteranceFilter


class Augmentations(Records):
    queryset = Augmentation.objects.all()
    serializer_class = whole(Augmentation, "utterances")
    filters = filters.AugmentationFilter


class Ablations(Records):
    queryset = Ablation.objects.all()
    serializer_class = whole(Ablation)
    filters = NameFilter


ROUTES = {
    "prompts": Prompts,
    "replies": Replies,
    "paraphrases": Paraphrases,
    "voices": Voices,
    "synthetic-utterances": Utterances,
    "augmentations": Augmentations,
    "ablations": Ablations,
}
