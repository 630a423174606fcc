"""An admin form from a job's options."""

from typing import Any

from django import forms
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from unfold import widgets

from voxloom.jobs.flags import cause_of, choices_of
from voxloom.jobs.registry import FROM_WEB, Job, Options


class JobForm(forms.Form):
    """The fields only carry text. The options judge it, as they do for the command line."""

    options: Options

    def __init__(self, job: Job[Any], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._job = job
        self.fields |= {name: _field(info) for name, info in job.options.model_fields.items()}
        self.fields["gpus"] = forms.IntegerField(
            label="GPUs",
            initial=1,
            min_value=1,
            max_value=1024,
            widget=widgets.UnfoldAdminIntegerFieldWidget,
            help_text="For each part of it that goes to the gpu queue.",
        )

    def clean(self) -> None:
        given = {
            name: value for name in self._job.options.model_fields if (value := self.cleaned_data.get(name, "")) != ""
        }
        try:
            self.options = self._job.options.model_validate(given, context=FROM_WEB)
        except ValidationError as error:
            for fault in error.errors():
                if (name := str(fault["loc"][0])) not in self.errors:
                    self.add_error(name, cause_of(fault))


def _field(info: FieldInfo) -> forms.Field:
    default = None if info.is_required() else info.default
    shared: dict[str, Any] = {"required": info.is_required(), "initial": default, "help_text": info.description}
    if info.annotation is bool:
        return forms.BooleanField(widget=widgets.UnfoldBooleanSwitchWidget, **shared)
    if choices := choices_of(info.annotation):
        return forms.ChoiceField(
            choices=[(name, name) for name in choices], widget=widgets.UnfoldAdminSelectWidget, **shared
        )
    return forms.CharField(widget=widgets.UnfoldAdminTextInputWidget, **shared)
