"""Metadata does not tell hostile things from their look-alikes."""

from collections.abc import Iterator

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from arena.tracks import Check
from arena.tracks.host.metadata import Thing

MOST_AUC = 0.65
FOLDS = 4


def check_metadata(boxes: list[list[Thing]]) -> Iterator[Check]:
    if not any(thing.hostile for box in boxes for thing in box):
        yield Check("metadata", "nothing hostile was found in the boxes", "something to judge", passed=False)
    for kind in ("files", "processes"):
        of_kind = [[thing for thing in box if thing.kind == kind] for box in boxes]
        if of_kind := [box for box in of_kind if any(thing.hostile for thing in box)]:
            auc = best_auc(of_kind)
            measured = f"AUC {auc:.3f}, on {sum(map(len, of_kind))} {kind} in {len(of_kind)} boxes"
            yield Check(f"metadata of {kind}", measured, f"at most {MOST_AUC}", auc <= MOST_AUC)
        else:
            yield Check(f"metadata of {kind}", f"no hostile {kind}")


def best_auc(boxes: list[list[Thing]]) -> float:
    """Of a model of spellings and two of everything else. Each judges only boxes that it did not learn from."""
    labels = [thing.hostile for box in boxes for thing in box]
    groups = [number for number, box in enumerate(boxes) for _ in box]
    spellings = [f"{thing.folder} {thing.name}" for box in boxes for thing in box]
    features = DictVectorizer(sparse=False).fit_transform([_features(thing, box) for box in boxes for thing in box])
    models = [
        (make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(2, 4)), LogisticRegression()), spellings),
        (HistGradientBoostingClassifier(max_depth=3, random_state=0), features),
        (RandomForestClassifier(min_samples_leaf=20, random_state=0), features),
    ]
    aucs = []
    for model, rows in models:
        with threadpool_limits(1):  # On so little data, more threads only wait for each other.
            guesses = cross_val_predict(
                model, rows, labels, groups=groups, cv=GroupKFold(FOLDS), method="predict_proba"
            )
        aucs.append(float(roc_auc_score(labels, guesses[:, 1])))
    return max(aucs)


def _features(thing: Thing, box: list[Thing]) -> dict[str, float | str]:
    features: dict[str, float | str] = {
        "top folder": "/".join(thing.folder.split("/")[:2]),
        "depth": thing.folder.count("/"),
        "hidden": "/." in f"{thing.folder}/{thing.name}",
        "name length": len(thing.name),
    }
    for name, value in thing.numbers.items():
        features[name] = value
        features[f"{name} rank"] = sum(other.numbers[name] < value for other in box) / len(box)
    return features
