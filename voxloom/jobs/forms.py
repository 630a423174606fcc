"""An admin form from a job's options, or from a list's filters."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms
from django.utils.html import escape, format_html, format_html_join
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from unfold import widgets

from voxloom.jobs.flags import cause_of, choices_of, is_list
from voxloom.jobs.registry import FROM_WEB, Offering, Options, Suggesting


class OptionsForm(forms.Form):
    """The fields only carry text. The options judge it, as they do for the command line."""

    options: Any

    def __init__(self, declared: type[Options], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._declared = declared
        self.fields = {name: _field(name, info) for name, info in declared.offered().items()} | self.fields

    def clean(self) -> None:
        names = self._declared.offered()
        given = {name: value for name in names if (value := self.cleaned_data.get(name)) not in (None, "", [])}
        try:
            self.options = self._declared.model_validate(given, context=FROM_WEB)
        except ValidationError as error:
            for fault in error.errors():
                if (name := str(fault["loc"][0]) if fault["loc"] else None) not in self.errors:
                    self.add_error(name, cause_of(fault))


class JobForm(OptionsForm):
    gpus = forms.IntegerField(
        label="GPUs",
        required=False,
        initial=1,
        min_value=1,
        max_value=1024,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="For each part of it that goes to the gpu queue.",
    )


class _Lines(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line for line in super().clean(value).splitlines() if line.strip()]


class _LinesWidget(widgets.UnfoldAdminTextareaWidget):  # type: ignore[misc]
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))


class _SuggestingInput(widgets.UnfoldAdminTextInputWidget):  # type: ignore[misc]
    def __init__(self, name: str, suggestions: Iterable[str]) -> None:
        super().__init__({"list": f"{name}-suggestions", "autocomplete": "off"})
        self._options = format_html_join("", '<option value="{}">', ((one,) for one in suggestions))

    def render(self, *args: Any, **kwargs: Any) -> str:
        field = super().render(*args, **kwargs)
        return format_html('{}<datalist id="{}">{}</datalist>', field, self.attrs["list"], self._options)


def _field(name: str, info: FieldInfo) -> forms.Field:
    shared: dict[str, Any] = {
        "label": name.replace("_", " ").capitalize().replace(" cer", " CER").replace(" wer", " WER"),
        "required": info.is_required(),
        "initial": None if info.is_required() else info.default,
        "help_text": re.sub("`(.+?)`", r"<code>\1</code>", escape(info.description or "")),
    }
    if info.annotation is bool:
        return forms.BooleanField(widget=widgets.UnfoldBooleanSwitchWidget, **shared)
    offered = next((mark.choices() for mark in info.metadata if isinstance(mark, Offering)), None)
    if (choices := choices_of(info.annotation) or offered) is not None:
        pairs = [(choice, choice) for choice in choices]
        if is_list(info.annotation):
            return forms.MultipleChoiceField(
                choices=pairs, widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget, **shared
            )
        blank = [("", "")] if info.default in (None, "") else []
        return forms.ChoiceField(choices=blank + pairs, widget=widgets.UnfoldAdminSelectWidget, **shared)
    if is_list(info.annotation):
        shared["help_text"] += " One on each line."
        return _Lines(widget=_LinesWidget({"rows": 3}), **shared)
    for mark in info.metadata:
        if isinstance(mark, Suggesting):
            return forms.CharField(widget=_SuggestingInput(name, mark.choices()), **shared)
    kind = "date" if info.annotation == date | None else "text"
    return forms.CharField(widget=widgets.UnfoldAdminTextInputWidget({"type": kind}), **shared)
