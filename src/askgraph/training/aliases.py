"""Learning what people call a node, from questions whose topic the linker did not find."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from askgraph.pipeline.engine import Engine
from askgraph.text import FUNCTION_WORDS, fold_words
from askgraph.training.lessons import Lesson

_MIN_PRECISION = 0.6


def learn_aliases(engine: Engine, lessons: Sequence[Lesson]) -> dict[str, str]:
    """Phrases that stand where the topic should, and mostly appear when it is the topic."""
    lessons = [
        lesson for lesson in lessons if len(lesson.topics) == 1 and not lesson.question.facts
    ]
    proposed: dict[str, Counter[int]] = defaultdict(Counter)
    for lesson in lessons:
        mentions = lesson.link(engine).mentions
        if all(reading.node != lesson.topics[0] for reading in mentions.readings()[:1]):
            linked = mentions.reading_of(lesson.topics[0])
            span = mentions.likeliest_span
            words = fold_words(mentions.quote(span))
            if (not linked or linked.span == span) and not FUNCTION_WORDS.issuperset(words):
                proposed[" ".join(words)][lesson.topics[0]] += 1

    texts = [f" {' '.join(fold_words(lesson.question.text))} " for lesson in lessons]
    aliases = {}
    for phrase, topics in sorted(proposed.items()):
        node = topics.most_common(1)[0][0]
        uses = [lesson.topics[0] for lesson, text in zip(lessons, texts) if f" {phrase} " in text]
        if uses.count(node) >= _MIN_PRECISION * len(uses):
            aliases[phrase] = lessons[0].graph.describe(node)[0]
    return aliases
