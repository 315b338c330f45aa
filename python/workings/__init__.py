"""Machine learning that shows its workings.

The estimators stand in for scikit-learn's of the same names. Each can `explain` a prediction as a
worksheet, and `save` itself for the command line, C++ or ONNX.
"""

from workings import _engine
from workings._auto import AutoClassifier, AutoRegressor
from workings._boosting import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from workings._clusters import KMeans
from workings._foreign import explain
from workings._forests import RandomForestClassifier, RandomForestRegressor
from workings._language import explain_text
from workings._linear import (
    ElasticNet,
    Lasso,
    LinearRegression,
    LinearSVC,
    LogisticRegression,
    Perceptron,
    Ridge,
)
from workings._loading import load
from workings._networks import (
    KANClassifier,
    KANRegressor,
    MLPClassifier,
    MLPRegressor,
    MoEClassifier,
    MoERegressor,
    TransformerClassifier,
    TransformerRegressor,
)
from workings._report import Report
from workings._svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
from workings._trees import DecisionTreeClassifier, DecisionTreeRegressor
from workings._worksheet import Worksheet, lesson, lessons

__version__ = _engine.version
__all__ = [
    "SVC",
    "SVR",
    "AutoClassifier",
    "AutoRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ElasticNet",
    "HistGradientBoostingClassifier",
    "HistGradientBoostingRegressor",
    "KANClassifier",
    "KANRegressor",
    "KMeans",
    "Lasso",
    "LinearRegression",
    "LinearSVC",
    "LogisticRegression",
    "MLPClassifier",
    "MLPRegressor",
    "MoEClassifier",
    "MoERegressor",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "Perceptron",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Report",
    "Ridge",
    "TransformerClassifier",
    "TransformerRegressor",
    "Worksheet",
    "explain",
    "explain_text",
    "lesson",
    "lessons",
    "load",
]

# Pickles then name `workings.SVC`, and outlive any moving of the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
