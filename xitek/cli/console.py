"""Standard error carries notes and progress, so that standard output can be piped."""

import sys


def tell(*remarks: str) -> None:
    for remark in remarks:
        print(remark, file=sys.stderr)
