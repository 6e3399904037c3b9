"""Time and peak memory of calls and processes. It needs only the standard library, and Linux."""

import multiprocessing
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# A child's peak memory starts at its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stderr)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def timed(work, *arguments, **keywords):
    """The milliseconds that a call took, and its result."""
    started = time.perf_counter()
    result = work(*arguments, **keywords)
    return 1000 * (time.perf_counter() - started), result


def milliseconds(function, arguments):
    return [timed(function, argument)[0] for argument in arguments]


def whole_process(*arguments):
    """Seconds and peak megabytes of Python, run with these arguments."""
    program = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    return tuple(map(float, subprocess.check_output(program).split()))


def command(*arguments):
    return whole_process("-m", "askgraph", *arguments)


def peak_megabytes(pid="self"):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def fresh_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def isolated(work, *arguments):
    """The result of a call in a new process, and that process's peak megabytes."""
    with fresh_process() as process:
        return process.submit(work, *arguments).result(), process.submit(peak_megabytes).result()
