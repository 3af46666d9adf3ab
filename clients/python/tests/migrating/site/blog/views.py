"""The same in every release.  What a visitor writes is named after the visitor."""

from django.contrib import admin, auth
from django.contrib.admin.models import LogEntry
from django.db.models import Count
from django.http import JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from .models import Note, Post, User


def join(request):
    user = User.objects.create_superuser(request.POST["name"])
    auth.login(request, user)
    return JsonResponse({})


def write(request):
    user = request.user
    post = Post.objects.create(author=user, title=user.username)
    post.readers.add(user)
    post.notes.create(text=user.username)
    Note.objects.create(subject=user, text=user.username)
    LogEntry.objects.log_actions(user.pk, [post], action_flag=1)
    return redirect("post", post.pk)


def post(request, id):
    posts = Post.objects.filter(notes__text=request.user.username)
    posts = posts.annotate(Count("readers")).prefetch_related("readers", "notes")
    found = get_object_or_404(posts, id=id)
    (note,) = found.notes.all()
    (reader,) = found.readers.all()
    assert found.author == reader == request.user
    assert Note.objects.get(id=note.id).subject == found
    found.save()
    request.user.save()
    return JsonResponse({"id": found.id})


other_urls = [
    path("join/", join),
    path("write/", write),
    path("admin/", admin.site.urls),
]
