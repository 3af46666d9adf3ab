"""How an id is described in JSON Schema and OpenAPI."""

from typing import Any

# The form of an id.  No pattern can verify its checksum.
PATTERN = "[0-9A-Za-z]{16}"
EXAMPLE = "A2kXZ3W14Yc8Pl20"


def json_schema() -> dict[str, Any]:
    """Return the keywords that all versions of both standards have."""
    return {
        "type": "string",
        "format": "muid",
        "pattern": f"^{PATTERN}$",
        "minLength": 16,
        "maxLength": 16,
    }
