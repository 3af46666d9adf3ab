"""The manual's URLs, and views for what the manual only mentions."""

from typing import Annotated

from declared import DeclaredOrders
from django.contrib import admin
from django.db.models import Max
from django.forms import inlineformset_factory
from django.shortcuts import get_object_or_404, render
from django.urls import include, path
from django.views.generic import UpdateView
from drf_spectacular.views import SpectacularJSONAPIView
from ninja import Schema
from ninja.orm import create_schema
from rest_framework import filters, generics, routers, viewsets
from store import api, ninja_api
from store.models import Article, Customer, Order

from pgmuid.django.public import register_kind
from pgmuid.pydantic import PublicInput, PublicOutput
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


router.register("declared", DeclaredOrders, basename="declared")
register_kind(Order.id_kind, "order")
OrderForms = inlineformset_factory(Customer, Order, fields=["articles"])
order_form = UpdateView.as_view(
    model=Order, fields="__all__", template_name="form.html", success_url="/orders/"
)


def order_forms(request, id):
    forms = OrderForms(
        request.POST or None, instance=get_object_or_404(Customer, id=id)
    )
    if forms.is_valid():
        forms.save()
    return render(request, "form.html", {"form": forms})


class ByHand(Schema):
    id: Annotated[str, PublicOutput(Order.id_kind)]
    customer_id: Annotated[str, PublicInput(Customer.id_kind)]


@ninja_api.api.get("/by-hand", response=list[ByHand])
def by_hand(request):
    return Order.objects.order_by("pk")


@ninja_api.api.post("/by-hand", response=ByHand)
def echo(request, order: ByHand):
    return order


@ninja_api.api.get("/dumped")
def dumped(request):
    order = Order.objects.earliest("pk")
    shown = ninja_api.OrderSchema.from_orm(order, context={"request": request})
    return shown.model_dump()


@ninja_api.api.get("/nested", response=list[create_schema(Order, name="Deep", depth=1)])
def nested(request):
    return Order.objects.order_by("pk")


class OrderInline(admin.TabularInline):
    model = Order
    extra = 0
    raw_id_fields = ["articles"]


admin.site.register(Customer, search_fields=["name"], inlines=[OrderInline])
admin.site.register(
    Order,
    search_fields=["id__exact", "=customer__id"],
    autocomplete_fields=["customer"],
    list_display=["id", "customer"],
    list_editable=["customer"],
)

urlpatterns = [
    path("", include("store.urls")),
    path("admin/", admin.site.urls),
    path("ninja/", ninja_api.api.urls),
    path("schema/", SpectacularJSONAPIView.as_view()),
    path("forms/<order:pk>/", order_form),
    path("formsets/<customer:id>/", order_forms),
    *api.router.urls,
    *router.urls,
    path("linked/", LinkedOrders.as_view()),
    path("by-latest-order/", CustomersByLatestOrder.as_view()),
    path("customers/<customer:customer>/orders/", NestedOrders.as_view()),
]
