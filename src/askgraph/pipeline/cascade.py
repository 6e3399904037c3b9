"""How the slower ranker's view of the best candidates is combined with the faster one's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
# A candidate far behind the best cannot win, so it is not worth an encoder pass.
_CONTENDER_SHARE = 0.01


@dataclass(frozen=True)
class Blend:
    """The weights of the log `match` score and of the `cross` logit."""

    match: float
    cross: float

    def rescore(self, scores: Scores, logits: Scores) -> Scores:
        """The contenders' new scores. The best keeps the best old score, so thresholds hold."""
        blended = self.match * np.log(scores) + self.cross * logits
        return scores.max() * np.exp(blended - blended.max())


def count_contenders(scores: Sequence[float] | Scores) -> int:
    return sum(score > _CONTENDER_SHARE * scores[0] for score in scores)


def sigmoid(logits: Scores) -> Scores:
    return np.exp(-np.logaddexp(0, -logits))
