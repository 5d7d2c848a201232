"""The classification data sets that come with scikit-learn."""

import pandas as pd

from gbmlbench.registry import tasks


@tasks.register("iris")
def iris() -> pd.DataFrame:
    """Iris (Fisher, 1936): 150 flowers, 4 measurements, 3 species."""
    return _bundled("iris")


@tasks.register("wine")
def wine() -> pd.DataFrame:
    """Wine (Forina et al.): 178 wines, 13 measurements, 3 cultivars."""
    return _bundled("wine")


@tasks.register("breast-cancer")
def breast_cancer() -> pd.DataFrame:
    """Wisconsin diagnostic breast cancer (Wolberg, Street and Mangasarian): 569 rows, 30 measurements."""
    return _bundled("breast_cancer")


@tasks.register("digits")
def digits() -> pd.DataFrame:
    """Handwritten digits (Alpaydin and Kaynak): 1,797 images of 8 by 8 pixels, 10 classes."""
    return _bundled("digits")


def _bundled(name: str) -> pd.DataFrame:
    from sklearn import datasets  # Slow to import, and most commands never need it.

    bunch = getattr(datasets, f"load_{name}")()
    labels = pd.Categorical.from_codes(bunch.target, pd.Index(map(str, bunch.target_names)))
    return pd.DataFrame(bunch.data, columns=list(map(str, bunch.feature_names))).assign(**{"class": labels})
