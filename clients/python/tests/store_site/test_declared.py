"""Fields and filters that are declared by hand, with no thought of public ids."""

import django_filters
import pytest
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.test.utils import isolate_apps
from django.utils.text import format_lazy
from kinds import ARTICLE, CUSTOMER, ORDER
from rest_framework import filters, generics, pagination, serializers
from rest_framework.test import APIRequestFactory
from site_urls import serializer
from store.models import Customer, Order
from watching import Watchful

from pgmuid.django_filters.public import PublicFilterBackend, PublicFilterSet
from pgmuid.rest_framework import MuidField
from pgmuid.rest_framework.public import PublicModelSerializer

api = Watchful()


def with_field(field, base=PublicModelSerializer):
    meta = type("Meta", (), {"model": Order, "fields": ["it"]})
    return type("One", (base,), {"Meta": meta, "it": field})


def test_fields_show_public_ids(rows):
    order = ORDER.format(rows.orders[0].pk)
    customer = CUSTOMER.format(rows.customers[0].pk)
    article = ARTICLE.format(rows.article.pk)
    assert api.get(f"/declared/{order}/").json() == {
        **dict.fromkeys(["id", "key"], order),
        **dict.fromkeys(
            ["customer", "customer_id", "dotted", "slug", "late"], customer
        ),
        "articles": [article],
        "by_name": "a",
        "url": f"http://testserver/orders/{order}/",
        "link": f"http://testserver/customers/{customer}/",
        "profile": f"http://testserver/profiles/{customer}/",
        "name": f"Customer object ({customer})",
        "names": [f"Article object ({article})"],
        "title": f"Order object ({order})",
        "computed": {"files": [f"invoice_{order}.pdf"], "of": customer},
        "buyer": {"id": customer, "name": "a", "order_set": [order]},
        "payer": {"id": customer},
    }


@pytest.mark.parametrize(
    "field, form",
    [
        ("customer", "{}"),
        ("customer_id", "{}"),
        ("link", "/customers/{}/"),
        ("profile", "/profiles/{}/"),
    ],
)
def test_fields_take_only_public_ids(rows, field, form):
    order, other = rows.orders[0], rows.customers[1].pk

    def change(id):
        response = api.patch(
            f"/declared/{ORDER.format(order.pk)}/", {field: form.format(id)}
        )
        order.refresh_from_db()
        return response.status_code, order.customer.name

    assert change(other) == change(ORDER.format(other)) == (400, "a")
    assert change(CUSTOMER.format(other)) == (200, "b")


def test_a_list_of_relations_takes_only_public_ids(rows):
    child = serializers.PrimaryKeyRelatedField(queryset=Customer.objects.all())
    guests = with_field(serializers.ListField(child=child, write_only=True))
    customer = rows.customers[0]
    assert not guests(data={"it": [customer.pk]}).is_valid()
    public = {"it": [CUSTOMER.format(customer.pk)]}
    assert guests().run_validation(public) == {"it": [customer]}


def test_a_field_keeps_its_own_queryset(rows):
    hidden = CUSTOMER.format(rows.customers[2].pk)
    response = api.post("/declared/", {"customer": hidden})
    assert response.status_code == 400 and hidden in response.text


@pytest.mark.parametrize(
    "name", ["text", "muid", "among", "choice", "choices", "customer"]
)
def test_filters_take_only_public_ids(rows, name):
    plain = rows.customers[1].pk
    found = api.get("/declared/", {name: CUSTOMER.format(plain)}).json()
    assert [order["by_name"] for order in found] == ["b"]
    assert api.get("/declared/", {name: plain}).status_code == 400


def test_an_ordinary_filter_set_takes_only_public_ids(rows):
    class Orders(django_filters.FilterSet):
        class Meta:
            model = Order
            fields = {"id": ["exact", "in"], "customer": ["exact"]}

    order = rows.orders[1]
    for name, kind, plain in [
        ("id", ORDER, order.pk),
        ("id__in", ORDER, order.pk),
        ("customer", CUSTOMER, order.customer_id),
    ]:
        assert list(Orders({name: kind.format(plain)}).qs) == [order]
        assert not Orders({name: plain}).is_valid()


def test_filters_that_cannot_be_public_are_refused():
    meta = type("Meta", (), {"model": Order, "fields": []})
    for declared in [
        django_filters.CharFilter("id", "startswith"),
        django_filters.AllValuesFilter("customer_id"),
    ]:
        with pytest.raises(ImproperlyConfigured, match="as a PublicIdFilter"):
            type("Orders", (PublicFilterSet,), {"Meta": meta, "it": declared})

    declared = {"it": django_filters.CharFilter("customer")}
    plain_set = type("Orders", (django_filters.FilterSet,), declared)
    view = generics.ListAPIView(filterset_class=plain_set)
    with pytest.raises(ImproperlyConfigured, match="PublicRestFilterSet"):
        PublicFilterBackend().get_filterset_class(view, Order.objects.all())


def test_fields_that_cannot_be_public_are_refused(rows):
    class Lenient(serializers.PrimaryKeyRelatedField):
        def to_internal_value(self, data):
            return super().to_internal_value(data.strip())

    class Others(serializers.Field):
        def to_representation(self, order):
            return Customer.objects.values_list("pk", flat=True)

    for field, cause in [
        (Lenient(source="customer", queryset=Customer.objects.all()), "take plain"),
        (serializers.ChoiceField([], source="customer_id"), "take plain"),
        (Others(source="*", read_only=True), "show a plain id of store.Customer"),
    ]:
        with pytest.raises(ImproperlyConfigured, match=cause):
            with_field(field)().to_representation(rows.orders[0])


@isolate_apps("store")
def test_a_generic_relation_is_refused():
    class Note(models.Model):
        content_type = models.ForeignKey(ContentType, models.CASCADE)
        object_id = models.TextField()
        subject = GenericForeignKey()

        class Meta:
            app_label = "store"

    notes = serializer("Notes", PublicModelSerializer, model=Note, fields=["object_id"])
    with pytest.raises(ImproperlyConfigured, match="plain ids of any model"):
        notes().to_representation(Note())


def test_an_ordinary_serializer_shows_a_plain_id_only_on_request(rows):
    order = rows.orders[0]
    for name in ("id", "customer", "customer_id", "articles"):
        plain = serializer(
            "Plain", serializers.ModelSerializer, model=Order, fields=[name]
        )
        with pytest.raises(ImproperlyConfigured, match="from PublicModelSerializer"):
            plain().to_representation(order)
    internal = with_field(MuidField(source="id"), serializers.ModelSerializer)
    assert internal(order).data == {"it": order.pk}


def test_views_that_go_round_the_serializer_are_refused(rows):
    cursors = type(
        "Pages", (pagination.CursorPagination,), {"ordering": "-id", "page_size": 1}
    )
    for members, cure in [
        ({"pagination_class": cursors}, "PublicCursorPagination"),
        (
            {
                "filter_backends": [filters.SearchFilter],
                "search_fields": ["^customer__id"],
            },
            "PublicFilterBackend",
        ),
    ]:
        shown = serializer("Key", PublicModelSerializer, model=Order, fields=["id"])
        members |= {"queryset": Order.objects.all(), "serializer_class": shown}
        view = type("Orders", (generics.ListAPIView,), members).as_view()
        for query in ({}, {"search": "matches nothing"}):
            with pytest.raises(ImproperlyConfigured, match=cure):
                view(APIRequestFactory().get("/", query))


@pytest.mark.parametrize(
    "pack",
    [
        lambda id: [format_lazy("{}", id)],
        lambda id: {1: id}.values(),
        lambda id: frozenset([id]),
    ],
)
def test_whatever_a_renderer_writes_is_searched(rows, pack):
    shown = with_field(serializers.SerializerMethodField())
    shown.get_it = lambda self, order: pack(order.pk)
    assert shown(rows.orders[0]).data == {"it": [ORDER.format(rows.orders[0].pk)]}


def test_an_override_of_to_representation_is_searched(rows):
    order = rows.orders[0]
    order.customer.name = f"quotes {rows.orders[1].pk}"
    named = with_field(serializers.CharField(source="customer.name"))

    class Adding:
        def to_representation(self, order):
            return {**super().to_representation(order), "of": [order.customer_id]}

    class Mixed(Adding, named):
        pass

    class Own(named):
        def to_representation(self, order):
            return {**super().to_representation(order), "next": rows.orders[1].pk}

    customer = CUSTOMER.format(order.customer_id)
    assert Mixed(order).data == {"it": order.customer.name, "of": [customer]}
    with pytest.raises(ImproperlyConfigured, match="show a plain id of store.Order"):
        Own().to_representation(order)


def test_a_nested_serializer_may_give_a_bare_value(rows):
    class Name(serializers.Serializer):
        def to_representation(self, customer):
            return str(customer)

    customer = CUSTOMER.format(rows.customers[0].pk)
    shown = with_field(Name(source="customer"))(rows.orders[0])
    assert shown.data == {"it": f"Customer object ({customer})"}


def test_an_ordinary_serializer_links_to_no_plain_id(rows):
    order, context = rows.orders[0], {"request": None}
    base = serializers.HyperlinkedModelSerializer

    def link(view_name, **options):
        field = serializers.HyperlinkedRelatedField(
            view_name, read_only=True, **options
        )
        return with_field(field, base)

    for plain in [
        serializer("Plain", base, model=Order, fields=["url"]),
        serializer("Plain", base, model=Order, fields=["customer"]),
        link("customer-detail", source="customer"),
        link("article-detail", source="articles", many=True),
    ]:
        with pytest.raises(ImproperlyConfigured, match="PublicHyperlinkedModel"):
            plain(context=context).to_representation(order)

    converted = link("profile", source="customer", lookup_url_kwarg="id")
    customer = CUSTOMER.format(order.customer_id)
    assert converted(order, context=context).data == {"it": f"/profiles/{customer}/"}
    internal = link(
        "admin:store_customer_change", source="customer", lookup_url_kwarg="object_id"
    )
    assert order.customer_id in internal(order, context=context).data["it"]
