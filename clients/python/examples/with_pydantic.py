from pydantic import BaseModel, Field

from pgmuid import generate
from pgmuid.pydantic import Muid


class Order(BaseModel):
    id: Muid = Field(default_factory=generate)
    customer: Muid


print(Order(customer="A2kXZ3W14Yc8Pl20").model_dump_json())
