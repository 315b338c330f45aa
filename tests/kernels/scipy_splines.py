"""Writes scipy_splines.json: each B-spline's value and slope at points of a grid, for each order.

The answers are kept so that the C++ tests need no Python.
"""

import json
from pathlib import Path

import numpy as np
import scipy
from scipy.interpolate import BSpline

LOW, HIGH, INTERVALS = -1.0, 3.0, 4
X = [LOW, -0.7, 0.0, 0.4, 1.5, 2.99, HIGH]

fixture = {"scipy": scipy.__version__, "low": LOW, "high": HIGH, "intervals": INTERVALS, "x": X}
for order in range(1, 6):
    knots = LOW + (HIGH - LOW) / INTERVALS * np.arange(-order, INTERVALS + order + 1)
    splines = BSpline(knots, np.eye(INTERVALS + order), order)
    fixture[f"values{order}"] = splines(X).round(9).tolist()
    fixture[f"slopes{order}"] = splines(X, nu=1).round(9).tolist()

lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fixture.items())
Path(__file__).with_suffix(".json").write_text("{" + ",\n".join(lines) + "}\n")
