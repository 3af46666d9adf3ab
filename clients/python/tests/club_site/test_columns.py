"""muid columns that are not the key, and so are the same in every run."""

from datetime import datetime, timezone

from club.models import Scan, Ticket
from django.db.models import F
from django.forms import modelform_factory
from model_bakery import baker

import pgmuid

NOON = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)


def test_a_foreign_key_to_a_unique_column_from_the_database():
    ticket = Ticket(event=pgmuid.generate())
    scan = Scan(ticket=ticket)
    ticket.full_clean()
    ticket.save()
    scan.save()
    assert pgmuid.is_valid(ticket.code) and Scan.objects.get().ticket_id == ticket.code


def test_an_id_of_digits_stays_text():
    candidates = (f"{number:016}" for number in range(10**15, 10**16))
    digits = next(filter(pgmuid.is_valid, candidates))
    Ticket.objects.create(event=digits)
    assert Ticket.objects.get().event == digits


def test_time():
    ticket = Ticket.objects.create(event=pgmuid.max_at(NOON))
    times = Ticket.objects.values_list("event__time", "previous__time")
    assert times.get() == (NOON, None)
    assert Ticket.objects.get(event__time=NOON, event__time__year=2026) == ticket
    assert Ticket.objects.get(event__time__lt=F("code__time")) == ticket


def test_a_form():
    form_class = modelform_factory(Ticket, fields="__all__")
    [error] = form_class({"event": "A2kXZ3W14Yc8PI20"}).errors["event"]
    assert "checksum" in error
    ticket = form_class({"event": "A2kXZ3W14Yc8Pl20", "code": ""}).save()
    assert pgmuid.is_valid(ticket.code) and ticket.previous is None


def test_model_bakery_fills_them():
    ticket = baker.make(Ticket, _fill_optional=["previous"])
    assert all(map(pgmuid.is_valid, (ticket.code, ticket.event, ticket.previous)))
