"""The columns that muid-migrate works on, and their names in SQL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# Runs a query that has no parameters, and returns its rows.
Query = Callable[[str], Sequence[Sequence[Any]]]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    # This form means the same whatever standard_conforming_strings is.
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def is_muid_type(type_name: str) -> bool:
    """The name has a schema where the search_path lacks it."""
    return type_name.rpartition(".")[2] == "muid"


@dataclass(frozen=True)
class Column:
    table: str  # as in SQL, so with quotes
    name: str

    def __str__(self) -> str:
        return f"{self.table}.{identifier(self.name)}"

    @property
    def shadow(self) -> str:
        """The column that has the muids until the switch, and after a revert."""
        return f"_muid_{self.name}"

    @property
    def retired(self) -> str:
        """The column that has the old keys after the switch."""
        return f"{self.name}_old"

    def hold_type(self, query: Query) -> str:
        """Return the column's type, which then stays until the transaction ends.

        Naming the table takes a lock that a switch or a revert must wait for.
        """
        no_value = f"SELECT {identifier(self.name)} FROM {self.table} LIMIT 0"
        return str(query(f"SELECT pg_typeof(({no_value}))::text")[0][0])

    def types_of_forms(self, query: Query) -> dict[str, str]:
        """The types of this column and of its two other forms, if they exist."""
        names = ", ".join(map(literal, (self.name, self.shadow, self.retired)))
        rows = query(
            f"""SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute
                WHERE attrelid = {literal(self.table)}::regclass
                    AND attname IN ({names})"""
        )
        return {name: type_name for name, type_name in rows}
