"""The manual's URLs, and views for what the manual only mentions."""

from django.db.models import Max
from django.urls import include, path
from rest_framework import filters, generics, routers, viewsets
from store import api
from store.models import Article, Customer, Order

from pgmuid.rest_framework.public import (
    PublicHyperlinkedModelSerializer,
    PublicLookupMixin,
    PublicModelSerializer,
)


def serializer(name, base, **meta):
    return type(name, (base,), {"Meta": type("Meta", (), meta)})


router = routers.SimpleRouter()
for model, fields in [
    (Customer, ["url", "id", "name", "order_set"]),
    (Article, ["url", "pk"]),
]:
    name = model.__name__
    members = {
        "queryset": model.objects.all(),
        "serializer_class": serializer(
            name, PublicHyperlinkedModelSerializer, model=model, fields=fields
        ),
    }
    bases = PublicLookupMixin, viewsets.ModelViewSet
    router.register(f"{name.lower()}s", type(name, bases, members))


class LinkedOrders(generics.ListCreateAPIView):
    queryset = Order.objects.all()
    serializer_class = serializer(
        "Linked", PublicHyperlinkedModelSerializer, model=Order, fields="__all__"
    )
    pagination_class = api.Pages
    filter_backends = [filters.OrderingFilter]
    ordering_fields = ["id", "customer", "customer_id"]


class CustomersByLatestOrder(generics.ListAPIView):
    queryset = Customer.objects.annotate(latest=Max("order"))
    serializer_class = serializer(
        "Named", PublicModelSerializer, model=Customer, fields=["name"]
    )
    pagination_class = type("Latest", (api.Pages,), {"ordering": "latest"})


class NestedOrders(generics.ListAPIView):
    serializer_class = serializer(
        "Deep",
        PublicModelSerializer,
        model=Order,
        fields=["id", "customer", "customer_id"],
        depth=1,
    )

    def get_queryset(self):
        return Order.objects.filter(customer=self.kwargs["customer"])


urlpatterns = [
    path("", include("store.urls")),
    *api.router.urls,
    *router.urls,
    path("linked/", LinkedOrders.as_view()),
    path("by-latest-order/", CustomersByLatestOrder.as_view()),
    path("customers/<customer:customer>/orders/", NestedOrders.as_view()),
]
