"""Forms, which show and take public ids, and the admin, which has plain ones too."""

import re

import pytest
from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import models
from django.test import Client
from django.test.utils import isolate_apps
from kinds import ARTICLE, CUSTOMER, ORDER
from store.models import Article, Customer, Order
from watching import Watchful

import pgmuid
from pgmuid.django import MuidField

browser = Watchful()


def post(url, data):
    return browser.post(url, data, format="multipart")


def filled_in(page):
    """What a browser would send back."""
    data = {}
    for tag in re.findall(r"<input[^>]*>", page):
        name, value = (re.search(f' {key}="([^"]*)"', tag) for key in ("name", "value"))
        if name and value and not re.search('type="(submit|checkbox)"', tag):
            data[name[1]] = value[1]
    for name, options in re.findall(
        r'<select name="([^"]*)"(.*?)</select>', page, re.S
    ):
        data[name] = re.findall(r'value="([^"]*)" selected', options)
    return data


def test_a_model_form(rows):
    order, other = rows.orders[0], rows.customers[1].pk
    url = f"/forms/{ORDER.format(order.pk)}/"
    data = filled_in(browser.get(url).text)
    assert data == {
        "customer": [CUSTOMER.format(order.customer_id)],
        "articles": [ARTICLE.format(rows.article.pk)],
    }
    for wrong in ({"customer": other}, {"articles": rows.article.pk}):
        assert "The prefix must be" in post(url, data | wrong).text
    assert post(url, data | {"customer": CUSTOMER.format(other)}).status_code == 302
    assert Order.objects.get(pk=order.pk, articles=rows.article).customer_id == other


def test_a_formset(rows):
    order = rows.orders[0]
    url = f"/formsets/{CUSTOMER.format(order.customer_id)}/"
    data = filled_in(browser.get(url).text) | {"order_set-0-articles": []}
    assert data["order_set-0-id"] == ORDER.format(order.pk)
    assert data["order_set-0-customer"] == CUSTOMER.format(order.customer_id)
    for wrong in (
        {"order_set-0-id": order.pk},
        {"order_set-0-customer": order.customer_id},
    ):
        assert "The prefix must be" in Client().post(url, data | wrong).text
    assert order.articles.exists()
    post(url, data)
    assert not order.articles.exists() and Order.objects.count() == 3


class Choices(forms.Form):
    one = forms.ModelChoiceField(
        Customer.objects.exclude(name="c"),
        widget=forms.TextInput,
        error_messages={"invalid_choice": "%(value)s is no choice"},
    )
    many = forms.ModelMultipleChoiceField(
        Customer.objects.exclude(name="c"), widget=forms.MultipleHiddenInput
    )


def test_a_form_neither_seals_nor_unseals_for_a_client(rows):
    plain = rows.customers[2].pk
    public = CUSTOMER.format(plain)
    for sent, secret in [(plain, public), (public, plain)]:
        form = Choices({"one": sent, "many": [sent]})
        assert list(form.errors) == ["one", "many"] and secret not in str(form)


def test_unchanged_and_disabled_fields(rows):
    first = rows.customers[0]
    initial = {"one": first.pk, "many": [first]}
    public = CUSTOMER.format(first.pk)
    assert not Choices({"one": public, "many": [public]}, initial=initial).has_changed()
    form = Choices({}, initial=initial)
    for field in form.fields.values():
        field.disabled = True
    assert form.is_valid() and first.pk not in str(form)
    assert (form.cleaned_data["one"], *form.cleaned_data["many"]) == (first, first)


@isolate_apps("store")
def test_an_editable_key():
    class Voucher(models.Model):
        id_kind = ORDER
        id = MuidField(primary_key=True, editable=True)

        class Meta:
            app_label = "store"

    id = pgmuid.generate()
    field = Voucher._meta.pk.formfield()
    form_class = type("Form", (forms.Form,), {"id": field})
    assert filled_in(str(form_class(initial={"id": id}))) == {"id": ORDER.format(id)}
    assert field.clean(ORDER.format(id)) == id
    refused = form_class({"id": id})
    assert refused.errors and ORDER.format(id) not in str(refused)


@pytest.fixture
def staff():
    client = Client()
    client.force_login(User.objects.create_superuser("staff"))
    return client


def test_the_admin_finds_a_public_id(rows, staff):
    def search(model, term):
        return list(
            staff.get(f"/admin/store/{model}/", {"q": term}).context["cl"].result_list
        )

    order, customer = rows.orders[1], rows.customers[1]
    for term in (ORDER.format(order.pk), f" {CUSTOMER.format(customer.pk)} ", order.pk):
        assert search("order", term) == [order]
    assert search("customer", CUSTOMER.format(customer.pk)) == [customer]
    assert search("customer", "b") == [customer]
    assert search("customer", ORDER.format(customer.pk)) == []


def test_the_admin_saves_its_forms(rows, staff):
    order, other = rows.orders[0], rows.customers[1]
    article = Article.objects.create()
    for url, change in [
        (
            f"/admin/store/customer/{order.customer_id}/change/",
            {"name": "a", "order_set-0-articles": article.pk},
        ),
        (f"/admin/store/order/{order.pk}/change/", {"customer": other.pk}),
        ("/admin/store/order/", {"form-0-customer": other.pk, "_save": "Save"}),
    ]:
        data = filled_in(staff.get(url).text) | change
        assert staff.post(url, data).status_code == 302
    assert list(order.articles.all()) == [article]
    assert other.order_set.count() == 3


def test_a_label_of_ones_own(rows):
    class Buyer(forms.ModelChoiceField):
        def label_from_instance(self, customer):
            return f"Buyer {customer.pk}"

    field = Buyer(Customer.objects.filter(name="a"), empty_label=None)
    labels = [label for _, label in field.choices]
    assert labels == [f"Buyer {CUSTOMER.format(rows.customers[0].pk)}"]


def test_errors_of_the_model(rows, monkeypatch):
    def clean(order):
        raise ValidationError(f"{order} is closed.")

    order, other = rows.orders[0], rows.customers[1].pk
    form_class = forms.modelform_factory(Order, fields=["customer"])
    form = form_class({"customer": CUSTOMER.format(other)}, instance=order)
    monkeypatch.setattr(Order, "clean", clean)
    monkeypatch.setattr(
        Order.customer.field.remote_field, "limit_choices_to", {"name": "a"}
    )
    assert CUSTOMER.format(other) in form.errors["customer"][0]
    assert ORDER.format(order.pk) in form.non_field_errors()[0]


def test_an_error_with_a_plural_is_left_alone(rows, monkeypatch):
    monkeypatch.setattr(Customer, "clean", lambda row: MaxLengthValidator(1)(row.name))
    form = forms.modelform_factory(Customer, fields=["name"])({"name": "long"})
    assert "at most 1 character" in form.non_field_errors()[0]
