"""Why there is no answer."""

from askgraph.interpreting.interpretation import Interpretation, unknown_name
from askgraph.linking.readings import Reading
from askgraph.pipeline.linked import Linked
from askgraph.search.wording import in_words


def why_not(linked: Linked, reading: Reading | None, best: Interpretation | None = None) -> str:
    """`best` is the likeliest interpretation, which may have found nothing."""
    graph, mentions = linked.context.graph, linked.mentions
    unknown = unknown_name(mentions.quote(mentions.likeliest_span))
    is_known = reading and reading.span == mentions.likeliest_span and reading.score > 0
    # "Unknown" can beat every query from a name that is there, when none of them fits.
    if best and best.obstacle == unknown and is_known:
        best = None
    if best and best.obstacle and (best.score > 0 or reading is None):
        return best.obstacle
    if best and not best.has_answers and best.score > 0:
        return f"the graph has no facts for {in_words(graph, best.request)}"
    if reading is None and best:
        return "no facts in the graph match the question well enough"
    if reading is None or reading.is_doubtful:
        return unknown
    label = graph.describe(reading.node)[1]
    if best and best.inference:
        return f'the graph does not store this about "{label}", and a guess would be unreliable'
    return f'no facts about "{label}" match the question well enough'
