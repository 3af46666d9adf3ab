"""The client libraries beside each language's usual UUIDs."""

import os
import subprocess
from functools import partial

from report import interleave, table

COUNT = 200_000
PYTHON = """
import os, pgmuid, sys, time, timeit, uuid
from pgmuid.sealed import Sealed
id, text = pgmuid.generate(), str(uuid.uuid4())
kind = Sealed("cus", [os.urandom(32)])
sealed = kind.format(id)
for line in sys.stdin:
    seconds = timeit.timeit(
        line, timer=time.process_time, number=%d, globals=globals())
    print(seconds, flush=True)"""
NODE = """
import { createInterface } from 'node:readline';
import * as pgmuid from 'pgmuid';
import { Sealed } from 'pgmuid/sealed';
import * as uuid from 'uuid';
const ids = Array.from({ length: 64 }, pgmuid.generate);
const texts = Array.from({ length: 64 }, () => uuid.v7());
const kind = new Sealed('cus', [crypto.getRandomValues(new Uint8Array(32))]);
const sealed = ids.map((id) => kind.format(id));
for await (const line of createInterface({ input: process.stdin })) {
  const run = eval(`(n) => ${line}`);
  const start = process.cpuUsage();
  for (let n = 0; n < %d; n++) if (!run(n & 63)) throw new Error(line);
  const { user, system } = process.cpuUsage(start);
  console.log((user + system) / 1e6);
}"""


def ask(process: "subprocess.Popen[str]", call: str) -> float:
    assert process.stdin and process.stdout
    print(call, file=process.stdin, flush=True)
    return float(process.stdout.readline()) / COUNT


def speed(rounds: int) -> None:
    folder = os.environ["MUID_FRAMEWORKS"]
    python, node = (
        subprocess.Popen(
            command,
            cwd=f"{folder}/js",
            env={**os.environ, "PYTHONPATH": f"{folder}/site"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for command in (
            [f"{os.environ['MUID_VENV']}/bin/python", "-c", PYTHON % COUNT],
            ["node", "--input-type=module", "-e", NODE % COUNT],
        )
    )
    rows = []
    for language, process, ours, theirs in [
        ("Python", python, "pgmuid.generate()", "str(uuid.uuid4())"),
        ("Python", python, "pgmuid.is_valid(id)", "uuid.UUID(text)"),
        ("Python", python, "kind.format(id)", "str(uuid.uuid4())"),
        ("Python", python, "kind.parse(sealed)", "str(uuid.uuid4())"),
        ("Node.js", node, "pgmuid.generate()", "uuid.v7()"),
        ("Node.js", node, "pgmuid.isValid(ids[n])", "uuid.validate(texts[n])"),
        ("Node.js", node, "kind.format(ids[n])", "uuid.v7()"),
        ("Node.js", node, "kind.parse(sealed[n])", "uuid.v7()"),
    ]:
        result = interleave(
            ours,
            {
                "muid": partial(ask, process, ours),
                "uuid": partial(ask, process, theirs),
            },
            rounds,
        )
        rows.append(
            [
                language,
                f"`{ours}`",
                f"{result.median('muid') * 1e9:.0f}",
                f"`{theirs}`",
                f"{result.median('uuid') * 1e9:.0f}",
                f"{result.ratio('uuid'):.2f}x",
            ]
        )
    table(
        "The client libraries; nanoseconds a call",
        ["Language", "Ours", "ns", "Theirs", "ns", "Ratio"],
        rows,
    )
