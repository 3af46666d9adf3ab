from django.contrib import admin
from django.urls import include, path
from rest_framework import routers, serializers, viewsets

from .models import Player, Team, Ticket

router = routers.SimpleRouter()
for served in (Player, Team, Ticket):
    name = served.__name__
    meta = type("Meta", (), {"model": served, "fields": "__all__"})
    serializer = type(name, (serializers.ModelSerializer,), {"Meta": meta})
    members = {
        "queryset": served.objects.all(),
        "serializer_class": serializer,
        "filterset_fields": ["id"],
    }
    router.register(f"{name.lower()}s", type(name, (viewsets.ModelViewSet,), members))

urlpatterns = [path("admin/", admin.site.urls), path("api/", include(router.urls))]
