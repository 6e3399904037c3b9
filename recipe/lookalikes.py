"""Relations that are named like a word of a question, and do not answer it.

In a small schema the nearest name is nearly always right. In a real one, "which week did she go
home" meets "home town", and only the kind of answer rules that out.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from askgraph.text import FUNCTION_WORDS, fold_words

_NEAREST = 12
_SYNONYMOUS = 0.55
_TRIES = (0, 0, 6, 12, 20)


class Lookalikes:
    def __init__(self, glossary, meaning):
        self._meaning = meaning
        self._fields = [
            (replace(wording, names=[name], weight=0.3), domain.kinds[wording.object])
            for domain in glossary
            for wording in domain.relations
            for name in wording.names
        ]
        self._meanings = np.array([meaning(wording.names[0]) for wording, _ in self._fields])
        self._near = cache(lambda word: np.argsort(-self._meanings @ meaning(word))[:_NEAREST])

    def added_to(self, kinds, wordings, random):
        """The schema with some of them after its own relations."""
        kinds, listed = dict(kinds), list(wordings)
        for asked in random.choices(wordings, k=random.choice(_TRIES)):
            question = fold_words(random.choice(asked.forward or [""]))
            if not (words := [word for word in question if word not in FUNCTION_WORDS]):
                continue
            number = random.choice(self._near(random.choice(words)))
            wording, kind = self._fields[number]
            if wording.object in kinds or kind.wh == kinds[asked.object].wh:
                continue
            own = (w for w in listed if asked.subject in (w.subject, w.object))
            names = np.array([self._meaning(name) for w in own for name in w.names])
            if (names @ self._meanings[number]).max() < _SYNONYMOUS:
                kinds[wording.object] = kind
                listed.append(replace(wording, subject=asked.subject, backward=[]))
        return kinds, listed
