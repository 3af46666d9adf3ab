from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.contenttypes.admin import GenericTabularInline

from .models import Note, Player, Team, User


class PlayerInline(admin.TabularInline):
    model = Player


class NoteInline(GenericTabularInline):
    model = Note


@admin.register(Team)
class TeamAdmin(admin.ModelAdmin):
    inlines = [PlayerInline, NoteInline]
    list_display = ["id", "name"]
    list_editable = ["name"]
    ordering = ["pk"]
    save_as = True
    search_fields = ["id__exact", "name"]


@admin.register(Player)
class PlayerAdmin(admin.ModelAdmin):
    autocomplete_fields = ["team"]
    list_filter = ["team"]
    search_fields = ["=id", "team__id__exact"]


admin.site.register(User, UserAdmin)
