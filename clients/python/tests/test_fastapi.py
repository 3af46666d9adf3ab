"""Walks the manual's API, in which no plain id may come out or go in."""

import json
import pickle
import runpy
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Query
from fastapi.testclient import TestClient
from pydantic import BaseModel, TypeAdapter, ValidationError, create_model
from support import EXAMPLES
from typing_extensions import TypeAliasType

import pgmuid
from pgmuid.pydantic import PublicInput, PublicOutput
from pgmuid.sealed import Sealed

KEY = bytes(range(32))
CUSTOMER, ORDER = Sealed("cus", [KEY]), Sealed("ord", [KEY])
ID = "A2kXZ3W14Yc8Pl20"
SEALED = "cus_5nOGgUfkU3hqL5TxFykV2B"
CustomerIn = Annotated[str, PublicInput(CUSTOMER)]
OrderIn = Annotated[str, PublicInput(ORDER)]
CustomerOut = Annotated[str, PublicOutput(CUSTOMER)]
OrderOut = Annotated[str, PublicOutput(ORDER)]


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


def test_ids_are_plain_as_attributes():
    class Both(BaseModel, str_to_lower=True):
        given: list[CustomerIn]
        shown: CustomerOut | None

    both = Both(given=[SEALED], shown=ID)
    assert (both.given, both.shown) == ([ID], ID)
    assert both.model_dump() == {"given": [ID], "shown": SEALED}
    assert json.loads(both.model_dump_json()) == {"given": [SEALED], "shown": SEALED}
    assert Both(given=[], shown=None).model_dump()["shown"] is None
    assert Both(**both.model_dump()) == both.model_copy(deep=True) == both
    assert pickle.loads(pickle.dumps(both.given)) == [ID]
    with pytest.raises(ValidationError, match="prefix"):
        TypeAdapter(CustomerOut).validate_json(f'"{ID}"')
    with pytest.raises(ValidationError, match="prefix"):
        TypeAdapter(OrderOut).validate_python(both.given[0])


def test_values_that_are_validated_twice():
    class Filters(BaseModel):
        customer: CustomerIn

    class Shown(BaseModel):
        customer: CustomerOut

    app = FastAPI()

    @app.get("/dumped")
    def dumped(filters: Annotated[Filters, Depends()]):
        assert filters.customer == ID
        return Shown(customer=filters.customer).model_dump()

    @app.get("/checked", response_model=Shown)
    def checked(filters: Annotated[Filters, Query()]):
        return Shown(customer=filters.customer).model_dump()

    with TestClient(app) as client:
        for url in ("/dumped", "/checked"):
            assert client.get(f"{url}?customer={SEALED}").json() == {"customer": SEALED}
            assert client.get(f"{url}?customer={ID}").status_code == 422


def test_a_union_of_inputs_keeps_each_kind():
    either = TypeAdapter(CustomerIn | OrderIn)
    for public in (SEALED, ORDER.format(ID)):
        assert either.dump_python(either.validate_python(public), mode="json") == public


@pytest.mark.parametrize(
    "union",
    [
        CustomerOut | OrderOut,
        CustomerOut | OrderOut | None,
        str | CustomerOut,
        list[CustomerOut] | list[OrderOut],
        dict[str, list[OrderOut | CustomerOut]],
        TypeAliasType("Customer", CustomerOut) | OrderOut,
    ],
)
def test_a_union_of_outputs_is_refused(union):
    with pytest.raises(TypeError, match="field of its own"):
        create_model("Event", subject=union)
    with pytest.raises(TypeError, match="field of its own"):
        TypeAdapter(union)


def test_unions_that_leave_no_doubt():
    class Customer(BaseModel):
        id: CustomerOut

    class Event(BaseModel):
        pair: tuple[CustomerOut, OrderOut] | None
        subjects: list[CustomerOut | Customer | int]

    event = Event(pair=(ID, ID), subjects=[ID, {"id": ID}, 7])
    assert event.model_dump() == {
        "pair": (SEALED, ORDER.format(ID)),
        "subjects": [SEALED, {"id": SEALED}, 7],
    }


def test_the_type_for_responses_takes_no_plain_id_from_a_request():
    class Both(BaseModel):
        customer: CustomerOut

    async def from_the_database():
        return Both(customer=ID)

    app = FastAPI()

    @app.post("/")
    def echo(
        sent: Both, query: CustomerOut, row: Annotated[Both, Depends(from_the_database)]
    ) -> list[Both]:
        return [sent, row, {"customer": query}, {"customer": ID}]

    def post(in_body, in_query):
        return client.post(f"/?query={in_query}", json={"customer": in_body})

    with TestClient(app) as client:
        assert post(SEALED, SEALED).json() == [{"customer": SEALED}] * 4
        assert post(ID, SEALED).status_code == post(SEALED, ID).status_code == 422
