# orm.py
import os

from sqlalchemy import ARRAY, JSON, ForeignKey, create_engine, func
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from pgmuid import generate
from pgmuid.sqlalchemy import Muid, register


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customers"
    id: Mapped[str] = mapped_column(
        Muid, primary_key=True, server_default=func.gen_muid()
    )


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[str] = mapped_column(Muid, primary_key=True, default=generate)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    gift_for: Mapped[list[str] | None] = mapped_column(
        ARRAY(Muid).with_variant(JSON, "sqlite")
    )


engine = create_engine(os.environ.get("DATABASE_URL", "postgresql+psycopg://"))
register(engine)  # for arrays
