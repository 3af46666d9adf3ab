import re
import runpy

import pytest
from pydantic import ValidationError
from sqlalchemy import String
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from support import EXAMPLES

import pgmuid
from pgmuid.pydantic import Muid


def test_model():
    model = runpy.run_path(EXAMPLES / "with_pydantic.py")["Order"]
    order = model.model_validate_json('{"customer": "A2kXZ3W14Yc8Pl20"}')
    assert pgmuid.is_valid(order.id) and order.customer == "A2kXZ3W14Yc8Pl20"
    with pytest.raises(ValidationError, match="checksum"):
        model(customer="A2kXZ3W14Yc8PI20")
    with pytest.raises(ValidationError, match="valid string"):
        model(customer=42)
    for mode in ("validation", "serialization"):
        schema = model.model_json_schema(mode=mode)["properties"]["customer"]
        assert schema["type"] == "string" and re.search(schema["pattern"], order.id)
        assert not re.search(schema["pattern"], order.id + "0")


def test_other_tools_take_the_type_for_a_str():
    class Base(DeclarativeBase):
        pass

    class Item(Base):
        __tablename__ = "items"
        id: Mapped[Muid] = mapped_column(primary_key=True)

    assert isinstance(Item.__table__.c.id.type, String)
    assert type(Muid("A2kXZ3W14Yc8Pl20")) is str
