"""Who may do what. These are the admin's permissions."""

from typing import Any

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request


class MaySeeSomething(BasePermission):
    """For the index and the schema."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return any(".view_" in permission for permission in request.user.get_all_permissions())


class ByAction(BasePermission):
    """Viewing the model, and what the view's `permissions` name for this action. Writing must be named there."""

    def has_permission(self, request: Request, view: Any) -> bool:
        options, named = view.queryset.model._meta, view.permissions.get(view.action)
        if named is None and view.action and request.method not in SAFE_METHODS:
            return False
        return request.user.has_perms([f"{options.app_label}.view_{options.model_name}", *(named or ())])
