"""Linux. Every message is fresh, and a success is exact.

python -m benchmarks.peers steganogan | stegano | quality | floors | first_run | capacity | costs
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import record
from benchmarks.peers.capacity import capacity
from benchmarks.peers.costs import costs
from benchmarks.peers.overheads import first_run, floors
from benchmarks.peers.races import quality, stegano, steganogan

PARTS = (steganogan, stegano, quality, floors, first_run, capacity, costs)

parts = {part.__name__: part for part in PARTS}
if not parts.keys() >= set(sys.argv[1:]):
    sys.exit(f"The parts are {', '.join(parts)}.")
for name in sys.argv[1:] or parts:
    with tempfile.TemporaryDirectory() as work:
        record(f"peers-{name.replace('_', '-')}", parts[name](Path(work)))
