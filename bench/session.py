"""A psql session to the cluster that the environment names."""

import subprocess
import time
from pathlib import Path


class Session:
    """One backend, kept open so that connecting is never timed."""

    def __init__(self, *options: str) -> None:
        self.psql = subprocess.Popen(
            ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, sql: str) -> str:
        """Return what the statements print."""
        assert self.psql.stdin and self.psql.stdout
        self.psql.stdin.write(f"{sql};\n\\echo :::\n")
        self.psql.stdin.flush()
        lines: list[str] = []
        for line in self.psql.stdout:
            if line == ":::\n":
                return "".join(lines).strip()
            lines.append(line)
        raise SystemExit(f"bench: this failed: {sql}")

    def seconds(self, sql: str) -> float:
        """Return how long the statements take."""
        start = time.perf_counter()
        self.run(sql)
        return time.perf_counter() - start

    def cpu_seconds(self, sql: str) -> float:
        """Return the backend's time on a core, which others disturb less."""
        pid = self.run("SELECT pg_backend_pid()")
        statistics = Path(f"/proc/{pid}/schedstat")
        start = int(statistics.read_text().split()[0])
        self.run(sql)
        return (int(statistics.read_text().split()[0]) - start) / 1e9

    def repeated(self, sql: str, count: int) -> float:
        """Return how long the statements take on average, sent one by one."""
        script = f"{sql};\n" * count
        return self.seconds(f"\\o /dev/null\n{script}\\o\n") / count

    def megabytes(self, relation: str) -> float:
        """Return a table's or an index's size."""
        return int(self.run(f"SELECT pg_relation_size('{relation}')")) / 1e6
