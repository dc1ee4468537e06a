"""The first paper's six classifiers, each with a few of the settings in its Table 2."""

from sklearn.base import ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def candidates(seed: int) -> dict[str, list[ClassifierMixin]]:
    """Return each classifier untrained, once for each setting."""
    return {
        "Naive Bayes": [GaussianNB()],
        "AdaBoost": [AdaBoostClassifier(n_estimators=n, random_state=seed) for n in (10, 50)],
        "Decision tree": [
            DecisionTreeClassifier(criterion=name, random_state=seed)
            for name in ("gini", "entropy")
        ],
        "Nearest neighbours": [KNeighborsClassifier(n) for n in (3, 9, 25)],
        "SVM": [SVC(kernel="rbf")],
        "Random forest": [RandomForestClassifier(150, random_state=seed)],
    }
