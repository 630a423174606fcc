"""Django's own user and group pages, in the admin's look."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django_q import models as queue
from rest_framework.authtoken.models import TokenProxy
from unfold import forms
from unfold.admin import ModelAdmin

admin.site.index_template = "voxloom/home.html"
admin.site.unregister([User, Group])
# This list would show each token, and whoever reads one can act as its user.
admin.site.unregister(TokenProxy)
# django-q2's own pages can schedule any Python function, and its messages say nothing that the Runs do not.
admin.site.unregister([queue.Failure, queue.OrmQ, queue.Schedule, queue.Success])


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):  # type: ignore[type-arg]
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass
