"""Runs auditwheel, and has it bundle GLib, X11 and Expat too.

Its policy expects them of every system, but slim containers lack them, and Cairo, Pango and the
reader of workbooks need them.
"""

import json
import sys
import tempfile
from pathlib import Path

from auditwheel import policy
from auditwheel.libc import Libc
from auditwheel.main import main

NOT_EVERYWHERE = ("libX", "libglib", "libgobject", "libgthread", "libexpat")

policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
for own in policies:
    expected = own["lib_whitelist"]
    own["lib_whitelist"] = [name for name in expected if not name.startswith(NOT_EVERYWHERE)]
with tempfile.TemporaryDirectory() as folder:
    path = policy._POLICY_JSON_MAP[Libc.GLIBC] = Path(folder, "policy.json")
    path.write_text(json.dumps(policies))
    sys.exit(main())
