"""Writes files as the memory-events tool of Kokkos Tools does."""

HEADER = "# Memory Events\n# Time     Ptr                  Size        MemSpace      Op         Name\n"


def allocate(address: int, size: int, label: str = "", space: str = "Cuda") -> str:
    return f"{hex(address) if address else '(nil)':>16} {size:14} {space:>16} Allocate   {label}"


def free(address: int, size: int, label: str = "", space: str = "Cuda") -> str:
    return f"{hex(address) if address else '(nil)':>16} {-size:14} {space:>16} DeAllocate {label}"


def push(name: str) -> str:
    return f"PushRegion {name} {{"


POP = "} PopRegion "


def mem_events(records: list[str]) -> bytes:
    """The records come a millisecond apart."""
    lines = (f"{place / 1000:f} {record}\n" for place, record in enumerate(records, 1))
    return (HEADER + "".join(lines)).encode(errors="surrogateescape")
