"""Standard error carries notes and progress, so that standard output can be piped."""

import sys

from xitek.language import Language

say = Language("en")  # each run of the command sets it from --lang


def tell(*remarks: str) -> None:
    for remark in remarks:
        print(say(remark), file=sys.stderr)
