"""CPU time of a function or a command: the least of several runs."""

import os
import subprocess
import sys
import time

RUNS = 3

# A child inherits its parent's peak memory, so a small process starts the command.
_METER = """
import os, subprocess, sys
usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage[2].ru_utime + usage[2].ru_stime, usage[2].ru_maxrss / 1024)
sys.exit(usage[1] != 0)
"""


def function_seconds(function, *arguments, **options):
    """The CPU time of one call."""
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        function(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times)


def command_cost(*command):
    """The CPU seconds, start-up and workers included, and the peak megabytes on Linux."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    metered = [sys.executable, "-c", _METER, *command]
    runs = (subprocess.check_output(metered, env=environment).split() for _ in range(RUNS))
    return min(tuple(map(float, run)) for run in runs)
