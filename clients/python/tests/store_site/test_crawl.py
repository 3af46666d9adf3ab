"""Follows every link and tries every id that the site shows, as a stranger could."""

import re
from html import unescape

import pytest
from kinds import CUSTOMER, ORDER
from watching import Watchful

import pgmuid

SCHEMAS = ["/schema/", "/ninja/openapi.json"]
PAGES = ["/profiles/{id}/", "/forms/{id}/", "/formsets/{id}/"]
ID_FIELDS = ["id", "customer", "customer_id", "link", "profile"]
PUBLIC_ID = re.compile(r"\b(?:cus|ord|art)_[0-9A-Za-z]{16,22}\b")
LINK = re.compile(r"http://testserver(/[^\s\"'<]*)")
PARAMETER = re.compile(r"\{\w+\}")


@pytest.mark.filterwarnings("ignore:::rest_framework")
def test_no_response_has_a_plain_id(rows):
    client = Watchful()
    paths = [path for url in SCHEMAS for path in client.get(url).json()["paths"]]
    templates = [path for path in paths + PAGES if PARAMETER.search(path)]
    waiting = {path for path in paths if path not in templates}
    unknown = pgmuid.generate()
    ids = {"nonsense", CUSTOMER.format(unknown), ORDER.format(unknown)}
    visited, statuses = set(), set()
    while waiting:
        url = waiting.pop()
        visited.add(url)
        response = client.get(url)
        statuses.add(response.status_code)
        if response.status_code == 200:
            client.get(url, headers={"accept": "text/html"})
            client.options(url)
        ids.update(PUBLIC_ID.findall(response.text))
        waiting.update(LINK.findall(unescape(response.text)))
        waiting.update(PARAMETER.sub(id, path) for path in templates for id in ids)
        waiting -= visited

    for url in set(paths) - set(templates) - {"/schema/"}:
        for id in ids:
            body = dict.fromkeys(ID_FIELDS, id) | {"articles": [id]}
            statuses.add(client.get(url, body).status_code)
            statuses.add(client.post(url, body).status_code)
    assert {ORDER.format(order.pk) for order in rows.orders} < ids
    assert statuses == {200, 201, 400, 404, 405, 422}
