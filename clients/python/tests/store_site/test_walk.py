"""Walks an API in which no plain id may come out, and none may go in."""

import io
import json
from base64 import b64encode

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import models
from django.test.utils import isolate_apps
from django_filters.rest_framework import FilterSet
from kinds import ARTICLE, CUSTOMER, ORDER
from rest_framework import generics
from rest_framework.test import APIRequestFactory
from site_urls import serializer
from store.models import Article, Customer, Order
from watching import Watchful

import pgmuid
from pgmuid.django import MuidField
from pgmuid.django_filters.public import (
    PublicFilterBackend,
    PublicFilterSet,
    PublicIdFilter,
)
from pgmuid.rest_framework.public import (
    PublicHyperlinkedModelSerializer,
    PublicLookupMixin,
    PublicModelSerializer,
)
from pgmuid.sealed import Sealed

api = Watchful()

# Responses are compared whole, so their lists of articles need a fixed order.
Article._meta.ordering = ["pk"]


@pytest.fixture
def orders():
    """Five orders in order, of two customers by turns, as the API shows them."""
    customers = [api.post("/customers/", {"name": n, "order_set": []}) for n in "ab"]
    articles = [api.post("/articles/").json()["pk"] for _ in range(2)]
    bodies = [
        {"customer": customers[n % 2].json()["id"], "articles": articles[n:]}
        for n in range(5)
    ]
    return [api.post("/orders/", body).json() for body in bodies]


def pages(url, direction="next"):
    while url:
        page = api.get(url).json()
        yield page
        url = page[direction]


def listed(url):
    return [row for page in pages(url) for row in page["results"]]


def cursor(position):
    return b64encode(f"p={position}".encode()).decode()


def test_objects_are_stored_plain_and_shown_public(orders):
    for shown, stored in zip(orders, Order.objects.order_by("pk"), strict=True):
        assert shown["id"] == ORDER.format(stored.pk)
        assert shown["customer"] == CUSTOMER.format(stored.customer_id)
        assert shown["articles"] == [f"art_{a.pk}" for a in stored.articles.all()]
        assert api.get(f"/orders/{shown['id']}/").json() == shown
    url, change = f"/orders/{orders[0]['id']}/", {"customer": orders[1]["customer"]}
    assert api.patch(url, change).json() == orders[0] | change
    assert api.delete(url).status_code == 204 and api.get(url).status_code == 404


def test_cursors(orders):
    forwards = list(pages("/orders/"))
    assert len(forwards) == 3 and listed("/orders/") == orders[::-1]
    backwards = list(pages(forwards[-1]["previous"], "previous"))
    assert [p["results"] for p in backwards] == [p["results"] for p in forwards[1::-1]]
    for order in ["id", "customer,id", "customer_id,id"]:
        rows = orders if order == "id" else orders[::2] + orders[1::2]
        links = [row["url"] for row in listed(f"/linked/?ordering={order}")]
        assert links == [f"http://testserver/orders/{row['id']}/" for row in rows]


def test_a_cursor_on_an_annotation(orders):
    Order.objects.create(customer=Customer.objects.create(name="c"))
    assert [row["name"] for row in listed("/by-latest-order/")] == ["b", "a", "c"]


def test_filters(orders):
    first, second = orders[0]["articles"]
    assert listed(f"/orders/?customer={orders[1]['customer']}") == orders[3::-2]
    assert (
        listed(f"/orders/?id__in={orders[0]['id']},{orders[4]['id']}") == orders[::-4]
    )
    assert listed(f"/orders/?articles={first}") == orders[:1]
    assert listed(f"/orders/?articles={second}&articles={first}") == orders[1::-1]
    assert listed("/orders/?customer=&articles=") == orders[::-1]


def test_a_filter_set_of_ones_own(orders):
    class Customers(PublicFilterSet):
        class Meta:
            model = Customer
            fields = {
                "id": ["gt", "range"],
                "order": ["exact", "in", "isnull"],
                "order__id": ["exact"],
            }

    a, b = (order["customer"] for order in orders[:2])
    for query, names in [
        ({"id__gt": a}, ["b"]),
        ({"id__range": f"{a},{b}"}, ["a", "b"]),
        ({"order": [orders[1]["id"]]}, ["b"]),
        ({"order__in": f"{orders[0]['id']},{orders[2]['id']}"}, ["a"]),
        ({"order__id": orders[0]["id"]}, ["a"]),
        ({"order__isnull": True}, []),
    ]:
        assert sorted(customer.name for customer in Customers(query).qs) == names


def test_links_and_nesting(orders):
    linked = listed("/linked/")[0]
    customer = api.get(linked["customer"]).json()
    assert linked["url"] in customer["order_set"] and len(customer["order_set"]) == 3
    made = api.post("/linked/", {"customer": customer["url"]})
    assert api.get(made["Location"]).json()["customer"] == customer["id"]
    for nested in api.get(f"{customer['url']}orders/").json() or [None]:
        assert nested["customer"] == {"id": customer["id"], "name": "a"}
        assert nested["customer_id"] == customer["id"]


@pytest.mark.filterwarnings("ignore:::rest_framework")
def test_the_browsable_api(orders):
    for url in ["/orders/", f"/orders/{orders[0]['id']}/", "/linked/"]:
        page = api.get(url, headers={"accept": "text/html"}).content.decode()
        assert f"Customer object ({orders[0]['customer']})" in page
        assert api.options(url).status_code == 200


def test_the_url_converter(orders):
    url = f"/profiles/{orders[0]['customer']}/"
    assert api.get(url).json() == {"name": "a", "link": url}
    plain = CUSTOMER.parse(orders[0]["customer"])
    assert api.get(f"/profiles/{plain}/").status_code == 404
    for bad in [orders[0]["id"], f"cus_{plain}"]:
        response = api.get(f"/profiles/{bad}/")
        assert response.status_code == 404 and b"&quot;cus" in response.content


def test_an_old_key_still_opens(orders):
    old = Sealed("ord", [b"\x22" * 32]).format(ORDER.parse(orders[0]["id"]))
    assert old != orders[0]["id"] and api.get(f"/orders/{old}/").json() == orders[0]


@pytest.mark.parametrize("form", ["plain", "prefixed", "another kind"])
def test_no_request_takes_another_id(orders, form):
    def spoil(kind, public):
        id = kind.parse(public)
        other = Sealed("usr", [b"\x11" * 32]).format(id)
        return {"plain": id, "prefixed": f"{kind.prefix}_{id}"}.get(form, other)

    order = spoil(ORDER, orders[0]["id"])
    customer = spoil(CUSTOMER, orders[0]["customer"])
    for status, prefix, response in [
        (404, "ord", api.get(f"/orders/{order}/")),
        (404, "ord", api.delete(f"/orders/{order}/")),
        (404, "ord", api.get("/orders/", {"cursor": cursor(order)})),
        (400, "ord", api.get("/orders/", {"id__in": f"{orders[1]['id']},{order}"})),
        (400, "cus", api.get("/orders/", {"customer": customer})),
        (400, "art", api.get("/orders/", {"articles": customer})),
        (400, "cus", api.post("/orders/", {"customer": customer})),
        (400, "art", api.patch(f"/orders/{orders[0]['id']}/", {"articles": [order]})),
        (400, "cus", api.post("/linked/", {"customer": f"/customers/{customer}/"})),
    ]:
        assert response.status_code == status
        assert f'must be \\"{prefix}' in response.content.decode()
    assert listed("/orders/") == orders[::-1]


def test_an_id_that_no_object_has():
    id = pgmuid.generate()
    for response in [
        api.post("/orders/", {"customer": CUSTOMER.format(id)}),
        api.post("/linked/", {"customer": f"/customers/{CUSTOMER.format(id)}/"}),
        api.get(f"/orders/{ORDER.format(id)}/"),
    ]:
        assert response.status_code in (400, 404) and id not in response.text
    assert api.post("/orders/", {"customer": 7}).status_code == 400


def test_openapi():
    output = io.StringIO()
    options = {"fail_on_warn": True, "validate": True, "format": "openapi-json"}
    call_command("spectacular", stdout=output, **options)
    document = json.loads(output.getvalue())
    order = document["components"]["schemas"]["Order"]["properties"]

    def parameter(path, name):
        parameters = document["paths"][path]["get"]["parameters"]
        return next(p["schema"] for p in parameters if p["name"] == name)

    for schema, kind in [
        (order["id"], ORDER),
        (order["customer"], CUSTOMER),
        (order["articles"]["items"], ARTICLE),
        (parameter("/orders/{id}/", "id"), ORDER),
        (parameter("/orders/", "customer"), CUSTOMER),
        (parameter("/orders/", "id__in")["items"], ORDER),
        (parameter("/orders/", "articles")["items"], ARTICLE),
        (parameter("/customers/{customer}/orders/", "customer"), CUSTOMER),
    ]:
        assert schema["pattern"] == kind.pattern
    assert "^[0-9A-Za-z]" not in output.getvalue() and order["id"]["readOnly"]


@isolate_apps("store")
def test_other_shapes_of_model():
    class Bare(models.Model):
        id = MuidField(primary_key=True)

        class Meta:
            app_label = "store"

    class Company(Customer):
        class Meta:
            app_label = "store"

    class Wallet(models.Model):
        customer = models.OneToOneField(Customer, models.CASCADE, primary_key=True)
        code = MuidField()
        copy = models.GeneratedField(
            expression=models.F("code"), output_field=MuidField(), db_persist=True
        )

        class Meta:
            app_label = "store"

    class Line(models.Model):
        pk = models.CompositePrimaryKey("customer", "number")
        customer = models.ForeignKey(Customer, models.CASCADE)
        number = models.IntegerField()

        class Meta:
            app_label = "store"

    def shown(instance, *fields):
        model = type(instance)
        made = serializer("Any", PublicModelSerializer, model=model, fields=fields)
        return list(made(instance).data.values())

    id = pgmuid.generate()
    assert shown(Company(id=id), "id") == [CUSTOMER.format(id)]
    assert shown(Wallet(customer_id=id), "customer") == [CUSTOMER.format(id)]
    assert shown(Article(id=id), "id") == [f"art_{id}"]
    with pytest.raises(ImproperlyConfigured, match="Set its id_kind"):
        shown(Bare(id=id), "id")
    line = Line(customer_id=id, number=1)
    assert shown(line, "customer", "number") == [CUSTOMER.format(id), 1]
    for instance, field in [(Wallet(), "code"), (Wallet(), "copy"), (line, "pk")]:
        with pytest.raises(ImproperlyConfigured, match="kind is unknown"):
            shown(instance, field)


def test_a_link_by_name_holds_no_id():
    by_name = {"url": {"lookup_field": "name", "lookup_url_kwarg": "pk"}}
    meta = {"model": Customer, "fields": ["url"], "extra_kwargs": by_name}
    named = serializer("Named", PublicHyperlinkedModelSerializer, **meta)
    customer = Customer.objects.create(name="ann")
    assert named(customer, context={"request": None}).data["url"] == "/customers/ann/"


def order_view(*bases, **members):
    shown = serializer("Key", PublicModelSerializer, model=Order, fields=["id"])
    members = {"queryset": Order.objects.all(), "serializer_class": shown, **members}
    return type("View", bases, members).as_view()


def test_a_lookup_mixin_that_would_do_nothing_is_refused():
    with pytest.raises(ImproperlyConfigured, match="must come before"):
        order_view(generics.RetrieveAPIView, PublicLookupMixin)


def test_a_lookup_through_a_relation():
    customer = Customer.objects.create(name="Ann")
    shown = {"id": ORDER.format(Order.objects.create(customer=customer).pk)}

    def get(field, value):
        bases = PublicLookupMixin, generics.RetrieveAPIView
        view = order_view(*bases, lookup_field=field)
        return view(APIRequestFactory().get("/"), **{field: value})

    assert get("customer__name", "Ann").data == shown
    assert get("customer__name__iexact", "ann").data == shown
    for field in ["customer__id", "customer__pk"]:
        assert get(field, CUSTOMER.format(customer.pk)).data == shown
        assert get(field, customer.pk).status_code == 404


def test_a_filter_set_that_would_take_plain_ids_is_refused(orders):
    def get(fields, query, **declared):
        meta = type("Meta", (), {"model": Order, "fields": fields})
        view = order_view(
            generics.ListAPIView,
            filter_backends=[PublicFilterBackend],
            filterset_class=type("Orders", (FilterSet,), {"Meta": meta, **declared}),
        )
        return view(APIRequestFactory().get("/", query)).data

    for field in ["id", "customer", "articles", "customer__id"]:
        with pytest.raises(ImproperlyConfigured, match="PublicRestFilterSet"):
            get([field], {})
    assert len(get(["customer__name"], {"customer__name": "a"})) == 3
    assert len(get({"articles": ["isnull"]}, {"articles__isnull": "true"})) == 3
    by_hand = PublicIdFilter(kind=CUSTOMER)
    query = {"customer": orders[1]["customer"]}
    assert len(get(["customer"], query, customer=by_hand)) == 2


def test_migrations_hold_no_kind():
    output = io.StringIO()
    call_command("makemigrations", "store", dry_run=True, verbosity=3, stdout=output)
    assert "CreateModel" in output.getvalue() and "kind" not in output.getvalue()
