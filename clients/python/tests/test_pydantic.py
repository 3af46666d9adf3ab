import re
import runpy

import pytest
from conftest import EXAMPLES
from pydantic import ValidationError

import pgmuid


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
