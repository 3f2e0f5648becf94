"""Runs COMMAND, and ends its standard error with a line of its seconds and megabytes. Linux.

A child's peak memory starts from its parent's, so the parent must be as small as this.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\n{time.perf_counter() - start} {usage.ru_maxrss * 1024 / 1e6}", file=sys.stderr)
sys.exit(status != 0)
