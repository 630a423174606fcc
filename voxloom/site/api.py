"""The URLs under /api/v1/."""

from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

from augmentation import api as augmentation
from corpus import api as corpus
from simulation import api as simulation
from training import api as training
from voxloom.jobs.api.runs import Runs, Workers, job_urls

router = DefaultRouter()
router.include_format_suffixes = False
for prefix, records in (
    corpus.ROUTES | training.ROUTES | augmentation.ROUTES | simulation.ROUTES | {"runs": Runs, "workers": Workers}
).items():
    router.register(prefix, records)

urlpatterns = [
    *router.urls,
    *job_urls(),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
]
