from datetime import datetime, timedelta, timezone

import pgmuid

id = pgmuid.generate()
assert pgmuid.is_valid(id)
assert id >= pgmuid.min_at(datetime.now(timezone.utc) - timedelta(hours=1))
assert pgmuid.time_of("9rMegDyH7MukvRLc").date().isoformat() == "2025-12-10"

try:
    pgmuid.parse("A2kXZ3W14Yc8PI20")
except pgmuid.InvalidMuid as error:
    print(error)  # invalid muid 'A2kXZ3W14Yc8PI20': The checksum does not match.
