"""Walks the manual's API, in which no plain id may come out or go in."""

import json
import runpy
from typing import Annotated

import pytest
from fastapi.testclient import TestClient
from pydantic import BaseModel, TypeAdapter, ValidationError
from support import EXAMPLES

import pgmuid
from pgmuid.pydantic import PublicInput, PublicOutput
from pgmuid.sealed import Sealed

KEY = bytes(range(32))
CUSTOMER, ORDER = Sealed("cus", [KEY]), Sealed("ord", [KEY])
ID = "A2kXZ3W14Yc8Pl20"
SEALED = "cus_5nOGgUfkU3hqL5TxFykV2B"


@pytest.fixture
def api(database, monkeypatch):
    """A client.  Afterwards, all that it received is searched for plain ids."""
    monkeypatch.setenv("SEAL_KEYS", KEY.hex())
    database.execute("""DROP TABLE IF EXISTS orders; CREATE TABLE orders
        (id muid PRIMARY KEY DEFAULT gen_muid(), customer muid NOT NULL)""")
    responses = []
    with TestClient(runpy.run_path(EXAMPLES / "with_fastapi.py")["app"]) as client:
        client.event_hooks["response"].append(responses.append)
        yield client
    seen = "".join(f"{response.headers}{response.text}" for response in responses)
    ids = [id for (id,) in database.execute("SELECT id FROM orders")]
    assert seen and [word for word in [*ids, ID, KEY.hex()] if word in seen] == []


def test_walk(api, database):
    made = [api.post("/orders", json={"customer": SEALED}).json() for _ in range(5)]
    stored = database.execute("SELECT id, customer FROM orders ORDER BY id").fetchall()
    assert stored == [(ORDER.parse(order["id"]), ID) for order in made]
    assert [api.get(f"/orders/{order['id']}").json() for order in made] == made

    paged, parameters = [], {"customer": SEALED}
    while page := api.get("/orders", params=parameters).json():
        paged += page
        parameters["after"] = page[-1]["id"]
    assert paged == made and made[0]["customer"] == SEALED
    assert api.get(f"/orders/{ORDER.format(pgmuid.generate())}").status_code == 404


def test_no_request_takes_another_id(api):
    order = api.post("/orders", json={"customer": SEALED}).json()["id"]
    plain = ORDER.parse(order)
    for prefix, response in [
        *(
            ("cus", response)
            for bad in [ID, f"cus_{ID}", order, 7]
            for response in [
                api.post("/orders", json={"customer": bad}),
                api.get("/orders", params={"customer": bad}),
            ]
        ),
        *(
            ("ord", response)
            for bad in [plain, f"ord_{plain}", SEALED]
            for response in [
                api.get(f"/orders/{bad}"),
                api.get("/orders", params={"customer": SEALED, "after": bad}),
            ]
        ),
    ]:
        assert response.status_code == 422
        assert f'"{prefix}' in response.json()["detail"][0]["msg"]


def test_openapi(api):
    document = api.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    [in_path] = document["paths"]["/orders/{id}"]["get"]["parameters"]
    customer, after = document["paths"]["/orders"]["get"]["parameters"]
    for schema, prefix in [
        (schemas["NewOrder"]["properties"]["customer"], "cus"),
        (schemas["Order"]["properties"]["customer"], "cus"),
        (schemas["Order"]["properties"]["id"], "ord"),
        (in_path["schema"], "ord"),
        (customer["schema"], "cus"),
        (after["schema"]["anyOf"][0], "ord"),
    ]:
        assert schema["pattern"] == f"^{prefix}_[0-9A-Za-z]{{22}}$"


def test_ids_are_plain_in_python_and_public_in_json():
    class Both(BaseModel, str_to_lower=True):
        given: list[Annotated[str, PublicInput(CUSTOMER)]]
        shown: Annotated[str, PublicOutput(CUSTOMER)] | None

    both = Both(given=[SEALED], shown=ID)
    assert both.model_dump() == {"given": [ID], "shown": ID}
    assert json.loads(both.model_dump_json()) == {"given": [SEALED], "shown": SEALED}
    assert Both(given=[], shown=None).model_dump(mode="json")["shown"] is None
    with pytest.raises(ValidationError, match="invalid muid"):
        TypeAdapter(Annotated[str, PublicOutput(CUSTOMER)]).validate_python(SEALED)
