# blog/urls.py
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from . import views
from .models import Post


def old_post(request, id_old):
    post = get_object_or_404(Post, id_old=id_old)
    return redirect("post", post.id, preserve_request=True)


urlpatterns = [
    path("posts/<muid:id>/", views.post, name="post"),
    path("posts/<int:id_old>/", old_post),
    *views.other_urls,
]
