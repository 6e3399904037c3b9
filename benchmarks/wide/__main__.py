"""Time every feature through every interface, beside the papers and the peers.

Run it on an idle machine.
"""

import sys
from pathlib import Path

from benchmarks.setup import parse_options
from benchmarks.timing import timed
from benchmarks.wide import asking, papers, reading, training
from benchmarks.wide.inputs import Inputs
from benchmarks.wide.peers import race

PARTS = {
    "reading": reading.run,
    "asking": asking.run,
    "training": training.run,
    "papers": papers.run,
    "peers": race.run,
}


def add_options(parser):
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to check that it runs")
    parser.add_argument("--graphwalk-python", type=Path, help="a Python 3.12 that has graphwalk")
    parser.add_argument("--plot", type=Path, help="where to draw the peers, such as docs/peers.png")


if __name__ == "__main__":
    bench, options = parse_options(__doc__, add_options)
    inputs = Inputs(bench, options)
    for name in options.only:
        print(f"{name} took {timed(PARTS[name], inputs)[0] / 1000:.0f} s", file=sys.stderr)
