"""Mining, for each relation, the other paths that predict it. No questions are needed."""

import numpy as np
from scipy.optimize import minimize

from askgraph.graph.arrays import join, locate, run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.index import Index
from askgraph.search.inference import Chances, RandomWalks, RuleSet, link_name
from askgraph.training.processes import track

_MIN_SOURCES = 5
_SAMPLED_SOURCES = 150
_FACTS_PER_SOURCE = 3
_BODIES = 40
_SHARED_NEIGHBOUR_BODIES = 16
_MIN_SUPPORT = 2
_MAX_DEGREE = 3000
_WEIGHT_PRIOR = 0.15
_Body = tuple[int, ...]


def mine_rules(graph: Index, seed: int) -> dict[str, RuleSet]:
    generator = np.random.default_rng(seed)
    rules = {}
    links = (graph.schema.link_hops >= 0).nonzero()[0].tolist()
    for link in track(links, "Mining rules"):
        sources = graph.sources_of(link)
        if len(sources) >= _MIN_SOURCES:
            sample = np.sort(generator.permutation(sources)[:_SAMPLED_SOURCES])
            if mined := _mine(graph, link, sample, generator):
                rules[link_name(graph, link)] = mined
    return rules


def _mine(graph: Index, link: int, sources: Ints, generator: np.random.Generator) -> RuleSet | None:
    owners, targets = graph.edges(sources, link)
    counts = np.bincount(owners)
    kept = generator.random(len(owners)) < _FACTS_PER_SOURCE / counts[owners]
    owners, targets = owners[kept], targets[kept]

    walks, facts = RandomWalks(graph, sources), owners << 32 | targets
    bodies, shares, fires = [], [], []
    for body in _propose_bodies(graph, link, sources, owners, targets):
        walkers, ends, masses = walks.ends(body, link)
        hits, positions = locate(walkers << 32 | ends, facts)
        if len(hits) >= _MIN_SUPPORT:
            bodies.append([link_name(graph, step) for step in body])
            shares.append(np.bincount(hits, masses[positions], len(facts)))
            fires.append(np.isin(owners, walkers))
    if not bodies:
        return None
    # Doubt stands for a guess among the link's targets, by how common each is.
    distinct = np.unique(targets)
    common = np.bincount(graph.edges(distinct, link ^ 1)[0])[distinct.searchsorted(targets)]
    shares.append((common - 0.9) / graph.schema.relations[link >> 1].facts)
    fires.append(np.ones(len(facts), bool))
    *weights, doubt = _fit_mixture(np.array(shares), np.array(fires, float)).tolist()
    return RuleSet(bodies, weights, doubt, float(np.exp(np.log(counts).mean())))


def _propose_bodies(
    graph: Index, link: int, sources: Ints, owners: Ints, targets: Ints
) -> list[_Body]:
    """The commonest paths of one or two links between a fact's ends, then "as its peers do".

    No body starts with `link`: the rule is for nodes that lack it, and must not see the fact.
    """
    link_count = len(graph.schema.link_hops)
    walkers, firsts, middles = graph.all_edges(sources)
    usable = (graph.schema.link_hops[firsts] >= 0) & (firsts != link)
    walkers, firsts, middles = walkers[usable], firsts[usable], middles[usable]
    direct = firsts[locate(owners << 32 | targets, walkers << 32 | middles)[0]]

    modest = (graph.degrees(targets) <= _MAX_DEGREE).nonzero()[0]
    facts, lasts, befores = graph.all_edges(targets[modest])
    left, right = join(walkers << 32 | middles, owners[modest[facts]] << 32 | befores)
    codes = firsts[left] * link_count + (lasts[right] ^ 1)
    double = np.unique(codes * len(sources) + walkers[left]) // len(sources)
    usual = np.unique(firsts * len(sources) + walkers) // len(sources)
    return [
        *((first,) for first in _commonest(direct, _BODIES)),
        *(divmod(code, link_count) for code in _commonest(double, _BODIES)),
        *((first, first ^ 1, link) for first in _commonest(usual, _SHARED_NEIGHBOUR_BODIES)),
    ]


def _commonest(values: Ints, most: int) -> list[int]:
    values = np.sort(values)
    bounds = run_bounds(values)
    counts = np.diff(bounds)
    order = (-counts).argsort(kind="stable")[:most]
    return values[bounds[order[counts[order] >= _MIN_SUPPORT]]].tolist()


def _fit_mixture(shares: Chances, fires: Chances) -> Chances:
    """Weights [rules] under which the rules that fire best predict the facts [rules, facts]."""

    def cost(logs: Chances) -> tuple[float, Chances]:
        weights = np.exp(logs)
        predicted, total = weights @ shares, weights @ fires
        slope = weights * (fires @ (1 / total) - shares @ (1 / predicted))
        value = np.log(total / predicted).sum() + _WEIGHT_PRIOR * (logs @ logs)
        return value, slope + 2 * _WEIGHT_PRIOR * logs

    bounds = [(-20, 20)] * len(shares)
    fitted = minimize(cost, np.zeros(len(shares)), jac=True, bounds=bounds, options={"maxiter": 30})
    return np.exp(fitted.x).round(6).clip(1e-6)
