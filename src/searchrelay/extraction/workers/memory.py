"""Measures and limits the memory of this process, on each platform."""

import sys

if sys.platform != "win32":
    import resource

if sys.platform == "win32":
    import ctypes

    class _MemoryCounters(ctypes.Structure):
        """PROCESS_MEMORY_COUNTERS."""

        _fields_ = (
            ("size", ctypes.c_uint32),
            ("page_faults", ctypes.c_uint32),
            ("peak_working_set", ctypes.c_size_t),
            ("other_counters", ctypes.c_size_t * 7),
        )

    def get_peak_memory() -> int:
        counters = _MemoryCounters(size=ctypes.sizeof(_MemoryCounters))
        process_handle = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(
            process_handle, ctypes.byref(counters), counters.size
        )
        return int(counters.peak_working_set)

elif sys.platform == "linux":

    def get_peak_memory() -> int:
        # getrusage would include the parent's peak, which Linux preserves across exec.
        with open("/proc/self/status", "rb") as status:  # noqa: PTH123 (pathlib is slow to import)
            return 1024 * int(status.read().partition(b"VmHWM:")[2].split()[0])

else:

    def get_peak_memory() -> int:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else 1024 * peak


def set_memory_limit(limit: int) -> None:
    """Make allocations beyond `limit` bytes fail. Only Linux enforces this."""
    if sys.platform == "linux":
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > limit:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
