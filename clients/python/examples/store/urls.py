# store/urls.py
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse

from pgmuid.django.public import register_kind

from .models import Customer

register_kind(Customer.id_kind, "customer")


def profile(request, id):
    customer = get_object_or_404(Customer, id=id)
    link = reverse("profile", args=[customer.id])  # /profiles/cus_.../
    return JsonResponse({"name": customer.name, "link": link})


urlpatterns = [path("profiles/<customer:id>/", profile, name="profile")]
