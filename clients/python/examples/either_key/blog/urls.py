# blog/urls.py
from django.urls import path

from . import views

urlpatterns = [
    path("posts/<either_key:id>/", views.post, name="post"),
    *views.other_urls,
]
