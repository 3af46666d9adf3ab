from orm import Order
from polyfactory import BaseFactory

from pgmuid import generate
from pgmuid.polyfactory import SQLAlchemyFactory
from pgmuid.pydantic import Muid

BaseFactory.add_provider(Muid, generate)  # for Pydantic's models


class OrderFactory(SQLAlchemyFactory[Order]):  # for SQLAlchemy's and SQLModel's tables
    pass
