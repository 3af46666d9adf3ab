"""Seals or unseals each line of a file; see public.pl."""

import sys
from pathlib import Path

from pgmuid.sealed import Sealed

action, file = sys.argv[1:]
for line in Path(file).read_text().splitlines():
    text, prefix, key = line.split("|")
    kind = Sealed(prefix, [bytes.fromhex(key)])
    print(kind.format(text) if action == "seal" else kind.parse(text))
