# store/api.py
from rest_framework import routers, viewsets

from pgmuid.django_filters.public import PublicFilterBackend
from pgmuid.rest_framework.public import (
    PublicCursorPagination,
    PublicLookupMixin,
    PublicModelSerializer,
)

from .models import Order


class OrderSerializer(PublicModelSerializer):
    class Meta:
        model = Order
        fields = ["id", "customer", "articles"]


class Pages(PublicCursorPagination):
    page_size = 2


class Orders(PublicLookupMixin, viewsets.ModelViewSet):
    queryset = Order.objects.all()
    serializer_class = OrderSerializer
    pagination_class = Pages
    filter_backends = [PublicFilterBackend]
    filterset_fields = {"id": ["in"], "customer": ["exact"], "articles": ["exact"]}


router = routers.SimpleRouter()
router.register("orders", Orders)
