"""Questions of each kind for the generated graph, about the nodes of random walks."""

from random import Random

import numpy as np

from askgraph import Question
from benchmarks.indexing import FACTS_PER_ENTITY
from benchmarks.scale import HUB, ROLES, misspell

# The walk is a ─r→ b ─s→ c ─t→ d. Links favour well-connected nodes, so b is often a hub.
TEMPLATES = {
    "one_hop": "Who is the {r} of {a}?",
    "misspelt": "Who is the {r} of {misspelt}?",
    "inverse": "Whose {r} is {b}?",
    "two_hop": "Who is the {s} of the {r} of {a}?",
    "three_hop": "Who is the {t} of the {s} of the {r} of {a}?",
    "conjunction": "Which things have the {r} {b} and the country {hub}?",
    "count": "How many things have the {r} {b}?",
    "superlative": "Which thing whose {r} is {b} has the largest size?",
    "filter": "Which things whose {r} is {b} have a size over 20000?",
    "yes_no": "Is {b} the {r} of {a}?",
    "no_answer": "What is the favourite colour of {a}?",
    "top_n": "Which 3 things whose {r} is {b} have the largest size?",
    "compare": "Which has the larger size, {a} or {b}?",
    "or": "Whose {r} is {b} or {c}?",
    "negation": "Which things whose {r} is {b} do not have the {s} {c}?",
    "sum_mean": "What is the total size of the things whose {r} is {b}?",
    "related": "How is {a} related to {c}?",
    "composed": "How many things whose {r} is {b} were founded after 1950?",
}
ANSWERING_NODE = {"one_hop": 1, "misspelt": 1, "two_hop": 2, "three_hop": 3}


def write_questions(index, facts, count, seed):
    """Only those that follow the walk have `answers`."""
    random, questions = Random(seed), []
    for kind, template in TEMPLATES.items():
        for _ in range(count):
            roles, reached = _walk(index, facts, random)
            words = dict(zip("abcd", (index.describe(nodes[0])[1] for nodes in reached)))
            words |= dict(zip("rst", roles), misspelt=misspell(words["a"], random), hub=HUB)
            step = ANSWERING_NODE.get(kind)
            answers = step and [index.describe(node)[0] for node in reached[step]]
            questions.append(Question(template.format(**words), answers=answers, kind=kind))
    return questions


def _walk(index, facts, random):
    """Three relations, and the nodes before and after each."""
    relations, roles = index.schema.relations, []
    while len(roles) < 3:
        roles, reached = (
            [],
            [np.array(index.find(f"n{random.randrange(facts // FACTS_PER_ENTITY)}"))],
        )
        for _ in range(3):
            leaving = index.links(reached[-1][:1]).tolist()
            links = [n for n in leaving if not n & 1 and relations[n >> 1].id in ROLES]
            if not links:
                break
            roles.append(relations[(link := random.choice(links)) >> 1].id)
            reached.append(np.unique(index.edges(reached[-1], link)[1]))
    return roles, reached
