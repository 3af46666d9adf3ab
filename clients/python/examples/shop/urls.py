# shop/urls.py
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from .models import Order


def order(request, id):
    return JsonResponse({"customer": get_object_or_404(Order, id=id).customer_id})


urlpatterns = [path("orders/<muid:id>/", order, name="order")]
