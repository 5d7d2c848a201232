"""The tests to run, fixed before the scores are seen."""

from dataclasses import dataclass, replace

from gbmlbench.errors import InputError, unknown
from gbmlbench.stats.adjustments import ADJUSTMENTS

OMNIBUS_TESTS = ("friedman", "aligned-ranks", "quade")
POST_HOC_TESTS = ("wilcoxon", "mean-ranks", "nemenyi", "bonferroni-dunn")


@dataclass(frozen=True)
class Plan:
    """By default, Friedman with Iman and Davenport's F, then exact Wilcoxon tests with Holm's adjustment."""

    control: str | None = None  #: Test only against this algorithm.
    omnibus: str = "friedman"
    post_hoc: str = "wilcoxon"
    adjust: str = "holm"  #: For `wilcoxon` and `mean-ranks`; the other two tests bring their own.
    alpha: float = 0.05

    def __post_init__(self) -> None:
        for what, name, valid in (
            ("omnibus test", self.omnibus, OMNIBUS_TESTS),
            ("post-hoc test", self.post_hoc, POST_HOC_TESTS),
            ("adjustment", self.adjust, ADJUSTMENTS),
        ):
            if name not in valid:
                raise InputError(unknown(what, name, valid))
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, not {self.alpha}")
        if self.has_critical_difference and self.adjust != "holm":
            raise InputError(f"{self.post_hoc} has its own adjustment; {self.adjust} goes with mean-ranks")
        if self.post_hoc == "bonferroni-dunn" and self.control is None:
            raise InputError(
                "bonferroni-dunn tests against a control; name one, or use nemenyi for all pairs"
            )
        for all_pairs in {self.post_hoc, self.adjust} & {"nemenyi", "shaffer", "bergmann-hommel"}:
            if self.control is not None:
                raise InputError(f"{all_pairs} compares all pairs, so it takes no control")

    @property
    def has_critical_difference(self) -> bool:
        return self.post_hoc in ("nemenyi", "bonferroni-dunn")

    def against(self, control: str | None) -> "Plan":
        """The same tests with another control. Without one, Nemenyi's test stands in for Bonferroni–Dunn."""
        all_pairs = control is None and self.post_hoc == "bonferroni-dunn"
        return replace(self, control=control, post_hoc="nemenyi" if all_pairs else self.post_hoc)
