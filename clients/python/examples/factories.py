from orm import Order
from pydantic import BaseModel

from pgmuid.polyfactory.pydantic import ModelFactory
from pgmuid.polyfactory.sqlalchemy import SQLAlchemyFactory
from pgmuid.pydantic import Muid


class Refund(BaseModel):
    order: Muid


class RefundFactory(ModelFactory[Refund]):  # for Pydantic's and SQLModel's models
    pass


class OrderFactory(SQLAlchemyFactory[Order]):  # for SQLAlchemy's and SQLModel's tables
    pass
