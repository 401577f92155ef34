"""The lists in docs/hooks.md are those of the hook tables. Run this file with Python to write them anew."""

import re
import textwrap
from collections import defaultdict

from harness import SOURCE
from hook_table import hooks, left_out

PAGE = SOURCE / "docs/hooks.md"
MARKER = "<!-- The rest is written by `PYTHONPATH=tests/e2e python3 tests/e2e/hooks/test_hooks_page.py`. -->\n"
VENDORS = {"cuda": "CUDA", "rocm": "HIP and HSA"}
HEADINGS = {
    "ALLOCATES": "Allocations",
    "FREES": "Frees",
    "COPIES": "Copies",
    "MAPS": "Mappings, registration, exports and imports",
    "MANAGES": "Contexts, pools, and the waits and handles that bear on what is recorded",
    "CHARGES": "Code, launches, limits, streams and events, for what the driver takes for itself",
    "LOOKS_UP": "Lookups, which hand out the wrappers",
    "UNSEEN": "Blind spots, which a report names if they were called",
    "WATCHES": "Stream capture, during which the device is not asked how full it is, and nodes that may allocate",
}


def item(title, names):
    """A list item in which a star stands for a function and its per-thread twin."""
    twins = {name: re.sub(r"_(ptds|ptsz|spt)$", "", name) for name in names}
    starred = {base for name, base in twins.items() if name != base and base in twins}
    words = [f"`{name}`" + "\\*" * (name in starred) for name in sorted(names) if twins[name] not in starred - {name}]
    return textwrap.fill(f"- **{title}:** {', '.join(words)}", 120, subsequent_indent="  ") + "\n"


def lists(vendor):
    rows = hooks(vendor).values()
    text = f"\n## {VENDORS[vendor]}: wrapped\n\n"
    for kind, heading in HEADINGS.items():
        names = [hook.name for hook in rows if hook.kind == kind]
        text += item(heading, names) if names else ""
    unverified = [hook.name for hook in rows if "UNVERIFIED" in hook.traits]
    if unverified:
        text += item("Of these, unverified, because they have run only on a stub", unverified)

    reasons = defaultdict(list)
    for name, reason in left_out(vendor).items():
        reasons[reason[:1].upper() + reason[1:].rstrip(".")].append(name)
    return text + f"\n## {VENDORS[vendor]}: left out\n\n" + "".join(item(*group) for group in reasons.items())


def page():
    return PAGE.read_text().split(MARKER)[0] + MARKER + "".join(map(lists, VENDORS))


def test_the_page_lists_what_the_tables_hold():
    assert PAGE.read_text() == page(), "run: PYTHONPATH=tests/e2e python3 tests/e2e/hooks/test_hooks_page.py"


if __name__ == "__main__":
    PAGE.write_text(page())
