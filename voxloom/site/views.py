from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from voxloom.jobs.datahome import sees_data_home
from voxloom.jobs.wording import EXPECTED


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Whether the database and the data home are there. Anyone may ask, so it says no more than that."""
    try:
        is_well = sees_data_home()
    except EXPECTED:
        is_well = False
    return JsonResponse({"status": "ok" if is_well else "unavailable"}, status=200 if is_well else 503)
