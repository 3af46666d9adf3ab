import os

from pgmuid import Prefixed
from pgmuid.sealed import Sealed

keys = [bytes.fromhex(key) for key in os.environ["SEAL_KEYS"].split(",")]
CUSTOMER = Sealed("cus", keys)
ORDER = Sealed("ord", keys)
ARTICLE = Prefixed("art")

id = "A2kXZ3W14Yc8Pl20"
assert ARTICLE.format(id) == "art_A2kXZ3W14Yc8Pl20"
assert CUSTOMER.parse(CUSTOMER.format(id)) == id
assert not CUSTOMER.is_valid(ORDER.format(id))
