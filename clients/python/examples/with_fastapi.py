from typing import Annotated

import psycopg
from fastapi import FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from kinds import CUSTOMER, ORDER
from psycopg.rows import dict_row
from pydantic import BaseModel

from pgmuid.pydantic import PublicInput, PublicOutput

CustomerIn = Annotated[str, PublicInput(CUSTOMER)]
CustomerOut = Annotated[str, PublicOutput(CUSTOMER)]
OrderIn = Annotated[str, PublicInput(ORDER)]
OrderOut = Annotated[str, PublicOutput(ORDER)]


class NewOrder(BaseModel):
    customer: CustomerIn


class Order(BaseModel):
    id: OrderOut
    customer: CustomerOut


app = FastAPI()


def query(sql, *values):
    with psycopg.connect(row_factory=dict_row) as conn:
        return conn.execute(sql, values).fetchall()


@app.post("/orders")
def create(order: NewOrder) -> Order:
    sql = "INSERT INTO orders (customer) VALUES (%s) RETURNING *"
    return query(sql, order.customer)[0]


@app.get("/orders/{id}")
def read(id: OrderIn) -> Order:
    if rows := query("SELECT * FROM orders WHERE id = %s", id):
        return rows[0]
    raise HTTPException(404)


@app.get("/orders")
def page(customer: CustomerIn, after: OrderIn | None = None) -> list[Order]:
    sql = """SELECT * FROM orders WHERE customer = %s
             AND id > coalesce(%s, muid_min('-infinity')) ORDER BY id LIMIT 2"""
    return query(sql, customer, after)


# FastAPI's own handler repeats what was sent, even a plain id.
@app.exception_handler(RequestValidationError)
def refuse(request, error):
    detail = [{key: e[key] for key in ("type", "loc", "msg")} for e in error.errors()]
    return JSONResponse({"detail": detail}, status_code=422)
