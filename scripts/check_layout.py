"""Fails if a folder of src includes one that docs/architecture.md does not let it use."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def direct_uses() -> dict[str, list[str]]:
    page = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", page, re.MULTILINE)
    return {folder: re.findall(r"\w+", uses) for folder, uses in rows}


def reach_of(folder: str, uses: dict[str, list[str]]) -> set[str]:
    return {folder}.union(*(reach_of(used, uses) for used in uses[folder]))


def main() -> None:
    uses = direct_uses()
    faults = []
    for path in sorted((ROOT / "src").rglob("*.*")):
        folder = path.relative_to(ROOT / "src").parts[0]
        if not (ROOT / "src" / folder).is_dir():
            continue
        if folder not in uses:
            sys.exit(f"docs/architecture.md lacks the folder src/{folder}")
        # Only the public library sees the public header.
        allowed = reach_of(folder, uses) | ({"workings"} if folder == "api" else set())
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            if header.split("/")[0] not in allowed or ".." in header:
                faults.append(f"{path.relative_to(ROOT)}: src/{folder} may not include {header}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
