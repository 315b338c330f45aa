"""Prepares the drawing libraries of a conda environment for a wheel to bundle.

Usage: prepare_libraries.py ENVIRONMENT

auditwheel expects every system to have GLib, X11 and Expat. But slim containers lack them, and an
old system's GLib is too old for this Pango. Under another soname, they are bundled like the rest.
The libraries also name the environment as the place of their settings, such as etc/fonts, and
must name the root of the user's system instead.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

RENAMED = ("libX", "libexpat", "libglib", "libgobject", "libgthread", "libz")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def own_name(soname: str) -> str:
    return soname.replace(".so", "-bundled.so") if soname.startswith(RENAMED) else soname


def without_prefix(code: bytes, prefix: bytes) -> bytes:
    """Each string keeps its length, by taking more terminating zeros."""
    return re.sub(
        re.escape(prefix) + rb"[^\0]*",
        lambda found: found[0].replace(prefix, b"").ljust(len(found[0]), b"\0"),
        code,
    )


def main() -> None:
    folder = Path(sys.argv[1], "lib").absolute()
    top = "libpangocairo-1.0.so.0"
    found = re.findall(r"(\S+) => (\S+)", run("ldd", folder / top))
    libraries = {name: Path(path).resolve() for name, path in found} | {top: folder / top}
    for soname, library in libraries.items():
        if library.parent.resolve() != folder.resolve() or soname.startswith(("libgcc", "libstdc")):
            continue
        # The files are hard links into conda's cache, so they are replaced and not written to.
        draft = folder / "draft"
        draft.write_bytes(without_prefix(library.read_bytes(), os.fsencode(folder.parent)))
        run("patchelf", "--set-soname", own_name(soname), draft)
        for needed in run("patchelf", "--print-needed", draft).split():
            run("patchelf", "--replace-needed", needed, own_name(needed), draft)
        draft.replace(folder / own_name(soname))
        linked = folder / (soname.partition(".so")[0] + ".so")
        linked.unlink(missing_ok=True)
        linked.symlink_to(own_name(soname))


if __name__ == "__main__":
    main()
