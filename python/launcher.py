#!/usr/bin/env python3
"""The wheel's `workings` command. The program stays in the package, beside its paint plug-in."""

import os
import signal
import sys
from importlib.util import find_spec

# Importing the package would take a second, for scikit-learn.
package = find_spec("workings")
if package is None or package.origin is None:
    sys.exit("workings: the Python package is missing; reinstall Workings")
# Python ignores these signals, and the program would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
# For Parquet files, the program runs pyarrow.
os.environ["WORKINGS_PYTHON"] = sys.executable
os.execv(os.path.join(os.path.dirname(package.origin), "workings"), sys.argv)
