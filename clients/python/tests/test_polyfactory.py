from factories import OrderFactory, Refund, RefundFactory
from pydantic import BaseModel, Field
from sqlalchemy import ARRAY, ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
from with_sqlmodel import Hero

import pgmuid
from pgmuid import sqlalchemy
from pgmuid.polyfactory.pydantic import ModelFactory
from pgmuid.polyfactory.sqlalchemy import SQLAlchemyFactory
from pgmuid.pydantic import Muid


def test_pydantic():
    class Basket(BaseModel):
        id: Muid
        previous: Muid | None
        items: list[Muid]
        refunds: dict[Muid, Refund]
        some: list[Muid] | None = Field(min_length=2)
        code: str = Field(pattern="^x$")

    factory = ModelFactory.create_factory(Basket, __allow_none_optionals__=False)
    basket = factory.build()
    assert all(map(pgmuid.is_valid, (basket.id, basket.previous, basket.items[0])))
    assert pgmuid.is_valid(RefundFactory.build().order)


def test_sqlalchemy():
    order = OrderFactory.build()
    assert pgmuid.is_valid(order.id) and pgmuid.is_valid(order.customer_id)


def test_related_models_and_arrays():
    class Base(DeclarativeBase):
        id: Mapped[str] = mapped_column(sqlalchemy.Muid, primary_key=True)

    class Parent(Base):
        __tablename__ = "parents"

    class Child(Base):
        __tablename__ = "children"
        parent_id = mapped_column(ForeignKey("parents.id"))
        parent: Mapped[Parent] = relationship()
        refs = mapped_column(ARRAY(sqlalchemy.Muid), nullable=False)

    child = SQLAlchemyFactory.create_factory(Child).build()
    assert pgmuid.is_valid(child.parent.id) and pgmuid.is_valid(child.refs[0])


def test_sqlmodel():
    for base in (SQLAlchemyFactory, ModelFactory):
        hero = base.create_factory(Hero, __allow_none_optionals__=False).build()
        assert pgmuid.is_valid(hero.id) and pgmuid.is_valid(hero.team_id)
