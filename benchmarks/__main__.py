"""The accuracy and speed of the default pipeline."""

from benchmarks import accuracy, speed
from benchmarks.setup import parse_options

if __name__ == "__main__":
    bench, _ = parse_options(__doc__)
    accuracy.run(bench)
    speed.run(bench)
