from django.urls import path

from . import views

urlpatterns = [
    path("posts/<int:id>/", views.post, name="post"),
    *views.other_urls,
]
