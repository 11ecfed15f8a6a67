"""How many cores this process may use."""

import contextlib
import math
import os
from pathlib import Path

CORES_VARIABLE = "SURPRISE_CORES"
_ALLOTMENTS = (CORES_VARIABLE, "SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")


def usable_cores() -> int:
    """The tightest of the CPU affinity, a container's quota and the environment's allotment."""
    limits = [len(os.sched_getaffinity(0))] if hasattr(os, "sched_getaffinity") else []
    limits += cgroup_quotas(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup"))
    allotments = (os.environ.get(name, "") for name in _ALLOTMENTS)
    limits += [int(value) for value in allotments if value.isdecimal()]
    return max(1, min([os.cpu_count() or 1, *limits]))


def cgroup_quotas(root: Path, membership: Path) -> list[int]:
    """The CPU quotas, in cores, of our control group and those above it (versions 1 and 2)."""
    folders = {root, root / "cpu"}
    with contextlib.suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            own = Path(controllers, group.lstrip("/"))
            folders.update(root / folder for folder in (own, *own.parents))
    quotas = []
    for folder in folders:
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError):
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                if quota.isdecimal():
                    quotas.append(math.ceil(int(quota) / int(period)))
    return quotas
