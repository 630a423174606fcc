"""The pages, and who may see each. They are imported on use, so that no command loads Dash."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.http import Http404, QueryDict

if TYPE_CHECKING:
    from dashboard.parts import View


class Page(NamedTuple):
    title: str
    icon: str
    permissions: str


PAGES = {
    "corpus": Page("Corpus", "bar_chart", "corpus.view_segment corpus.view_speaker corpus.view_alignment"),
    "experiments": Page("Experiments", "science", "training.view_evaluation training.view_trainedmodel"),
    "errors": Page("Errors", "spellcheck", "training.view_evaluation training.view_hypothesis corpus.view_cut"),
    "augmentation": Page(
        "Augmentation", "voice_selection", "augmentation.view_ablation augmentation.view_augmentation"
    ),
    "timing": Page("Timing", "forum", "simulation.view_timingprofile simulation.view_study simulation.view_trial"),
}


def pages_for(user: Any) -> dict[str, Page]:
    return {name: page for name, page in PAGES.items() if user.is_staff and user.has_perms(page.permissions.split())}


def require_page(name: str, user: Any) -> Page:
    if name not in PAGES:
        raise Http404
    if name not in pages_for(user):
        raise PermissionDenied
    return PAGES[name]


def viewed(name: str, query: QueryDict, user: Any) -> "View":
    from dashboard.parts import View

    require_page(name, user)
    import_module(f"dashboard.pages.{name}").fill(view := View(query, user))
    return view
