"""The short script that a person would write in place of `workings train iris.csv`."""

import csv
import json
import sys

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

with open(sys.argv[1], newline="") as file:
    table = np.array(list(csv.reader(file))[1:])
x, test_x, y, test_y = train_test_split(
    table[:, :-1].astype(np.float32),
    table[:, -1],
    test_size=0.2,
    stratify=table[:, -1],
    random_state=int(sys.argv[2]),
)
model = make_pipeline(StandardScaler(), MLPClassifier(random_state=0)).fit(x, y)
print(json.dumps({"metrics": {"accuracy": model.score(test_x, test_y)}}))
