"""The manual's API for Django Ninja, and schemas that are written by hand."""

import json
from base64 import b64encode

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.test.utils import isolate_apps
from kinds import ARTICLE, CUSTOMER, ORDER
from ninja.orm import create_schema
from ninja.responses import Response
from pydantic import ValidationError
from store.models import Order
from store.ninja_api import NewOrder, OrderSchema
from watching import Watchful

import pgmuid
from pgmuid.django import MuidField

api = Watchful()


def shown(order):
    return {
        "id": ORDER.format(order.pk),
        "customer": CUSTOMER.format(order.customer_id),
        "articles": [ARTICLE.format(article.pk) for article in order.articles.all()],
    }


def test_responses_have_public_ids(rows):
    first = shown(rows.orders[0])
    assert api.get(f"/ninja/orders/{first['id']}").json() == first
    assert api.get("/ninja/dumped").json() == first
    by_hand = {"id": first["id"], "customer_id": first["customer"]}
    assert api.get("/ninja/by-hand").json()[0] == by_hand
    assert api.post("/ninja/by-hand", by_hand).json() == by_hand
    nested = api.get("/ninja/nested").json()[0]
    assert nested["customer"] == {"id": first["customer"], "name": "a"}


def test_requests_take_only_public_ids(rows):
    order = rows.orders[0]
    customer = CUSTOMER.format(order.customer_id)
    made = api.post("/ninja/orders", {"customer_id": customer}).json()
    assert made == shown(Order.objects.latest("pk")) and made["customer"] == customer
    assert NewOrder(customer_id=customer).dict() == {"customer": order.customer_id}
    for response in [
        api.post("/ninja/orders", {"customer_id": order.customer_id}),
        api.post("/ninja/by-hand", {"id": order.pk, "customer_id": customer}),
        api.get(f"/ninja/orders/{order.pk}"),
        api.get(
            "/ninja/orders", {"cursor": b64encode(f"p={order.pk}".encode()).decode()}
        ),
    ]:
        assert response.status_code == 422 and "The prefix must be" in response.text


def test_cursors(rows):
    first = api.get("/ninja/orders").json()
    second = api.get(first["next"]).json()
    assert first["results"] + second["results"] == list(map(shown, rows.orders[::-1]))
    assert api.get(second["previous"]).json()["results"] == first["results"]


def test_openapi():
    schemas = api.get("/ninja/openapi.json").json()["components"]["schemas"]
    order = schemas["OrderSchema"]["properties"]
    assert order["id"]["anyOf"][0]["pattern"] == ORDER.pattern
    assert order["customer"]["pattern"] == CUSTOMER.pattern
    assert order["articles"]["items"]["pattern"] == ARTICLE.pattern


@isolate_apps("store")
def test_ids_without_a_kind():
    class Bare(models.Model):
        id = MuidField(primary_key=True)

        class Meta:
            app_label = "store"

    class Wallet(models.Model):
        id_kind = ORDER
        id = MuidField(primary_key=True)
        code = MuidField()

        class Meta:
            app_label = "store"

    id = pgmuid.generate()
    assert create_schema(Bare).from_orm(Bare(id=id)).dict() == {"id": id}
    with pytest.raises(ValidationError, match="invalid muid"):
        create_schema(Bare)(id="nonsense")
    with pytest.raises(ImproperlyConfigured, match="kind is unknown"):
        create_schema(Wallet)


def test_a_row_that_was_made_from_a_request(rows):
    sent = NewOrder(customer_id=CUSTOMER.format(rows.customers[0].pk))
    order = Order.objects.create(customer_id=sent.customer)
    assert OrderSchema.from_orm(order).dict() == shown(order)


def test_a_schema_in_a_response_that_is_not_declared(rows):
    customer = CUSTOMER.format(rows.customers[0].pk)
    response = Response({"sent": NewOrder(customer_id=customer)})
    assert json.loads(response.content) == {"sent": {"customer": customer}}
