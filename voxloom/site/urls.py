from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from voxloom.site import views

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("health/", views.health),
    path("admin/", admin.site.urls),
    path("dashboard/", include("dashboard.views")),
    path("api/v1/", include("voxloom.site.api")),
]
