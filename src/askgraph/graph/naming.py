"""Finding each node's label and aliases."""

import re
from collections import defaultdict
from urllib.parse import unquote

import numpy as np
import polars as pl

from askgraph.graph.adjacency import Adjacency
from askgraph.graph.arrays import locate, spaced
from askgraph.graph.backend import Ints
from askgraph.graph.name_fields import CERTAIN_ROLES, PERSONAL_ROLES, Role, name_roles, whose_name
from askgraph.graph.nodes import FROM_ID
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import describe_relation, spell_out
from askgraph.graph.terms import ABSOLUTE_IRI, ENTITY, LITERAL, PREFIXED, TAG, name_from_id
from askgraph.inflection import abbreviates, singular

_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_MIN_DISTINCT = 0.8
_MIN_FITTING = 0.9
_MIN_LABEL_SHARE = 0.95
_MIN_UNANNOUNCED_CODES = 10
_MIN_ONLY_NAMES = 3
_SAMPLE = 32
_SERIAL = r"^(0|[1-9][0-9.]*)$"
# An order's "customer name" may well differ on every order, and still does not name it.
_SOMEONE_ELSE = re.compile(
    r"\b(customer|client|contact|owner|manager|employee|author|supplier|vendor|patient|guest|buyer"
    r"|seller|parent|middle|street|city|country|by)$"
)
_CAPITALS = r"^[A-Z0-9][A-Z0-9_.-]{1,11}$"
_SHAPES = {
    Role.DESCRIPTION: r"^[^\p{Ll}](?:.{0,78}[^.!?]|.{0,28})$",
    **dict.fromkeys((Role.CODE, Role.KEY, Role.OTHER_CODE), r"^\S{1,40}$"),
}
_SHORT = r"^.{1,200}$"
_ID_LETTERS_COMPARED = 4
_TEXT, _ROLE = pl.col("text"), pl.col("role")
_COLUMNS = ("node", "text", "role", "foreign", "relation", "source")


def literal_parts(terms: pl.Series) -> pl.DataFrame:
    """The columns text and tag."""
    parts = terms.str.slice(1).str.splitn(TAG, 2)
    return parts.struct.rename_fields(["text", "tag"]).struct.unnest()


def names_from_ids(ids: pl.Series) -> pl.Series:
    """`name_from_id`, for a column."""
    given = pl.col("id")
    trimmed = given.str.strip_chars_end("/#")
    tail = (
        pl.when(given.str.contains(f"^{ABSOLUTE_IRI}$").not_())
        .then(given.str.replace(PREFIXED, "$1").str.strip_chars_start("#"))
        .when(given.str.contains("://", literal=True))
        .then(trimmed.str.extract("([^/#]*)$"))
        .otherwise(trimmed.str.extract("([^:]*)$").str.strip_chars_start("#"))
    )
    frame = ids.to_frame("id")
    has_iris = ids.str.contains(":", literal=True).any()
    tails = frame.select(tail if has_iris else given.str.strip_chars_start("#")).to_series()
    if has_iris and len(coded := ids.str.contains("cidoc-crm", literal=True).arg_true()):
        tails = tails.scatter(coded, list(map(name_from_id, ids[coded])))
    if len(escaped := tails.str.contains("%", literal=True).arg_true()):
        tails = tails.scatter(escaped, list(map(unquote, tails[escaped])))
    name = pl.lit(tails).str.replace_all("_", " ", literal=True).str.strip_chars()
    is_kept = given.str.contains(" ", literal=True) | (name == "")
    return frame.select(pl.when(is_kept).then(given).otherwise(name)).to_series()


class Naming:
    """Decides which fields name the members of which class, and then names nodes in batches.

    `classes` has one class for each node, or -1.
    """

    def __init__(
        self, terms: pl.Series, graph: Adjacency, ids: list[str], classes: Ints, options: Options
    ) -> None:
        self._terms, self._graph, self._classes = terms, graph, classes
        self._language = options.language.lower()
        self.first_entity, self.first_literal = terms.search_sorted(pl.Series([ENTITY, LITERAL]))
        self.roles: dict[int, Role] = {}
        self._fields = [describe_relation(identifier)[0] for identifier in ids]
        # In SKOS-XL a label is a node, which holds its text under this relation.
        self._form = next((n for n, id_ in enumerate(ids) if id_ == f"{_SKOS_XL}literalForm"), None)
        self._indirect: set[int] = set()
        judged: dict[int, dict[int, Role]] = {}
        for relation, role in enumerate(name_roles(ids, self._sample, options)):
            tails = graph.sources_of(2 * relation + 1)
            if role and self._form is not None and ids[relation].startswith(_SKOS_XL):
                self._indirect.add(relation)
            elif tails[-1] < self.first_literal or is_listed(options.not_names, ids[relation]):
                continue
            if role in (*CERTAIN_ROLES, *PERSONAL_ROLES):
                self.roles[relation] = role
            elif role or self._look_like_codes(relation):
                judged[relation] = self._judge(relation, role)
        self._choose_class_names(judged)
        self._by_class: dict[int, pl.DataFrame] = {}
        for relation, roles in judged.items():
            if roles:
                self.roles[relation] = min(roles.values())
                columns = {"cls": pl.Int32, "role": pl.Int32}
                self._by_class[relation] = pl.DataFrame(list(roles.items()), columns, orient="row")
        self.roles = dict(sorted(self.roles.items()))

    def gives_names(self, relation: int, labels_given: int) -> bool:
        """Whether a relation holds nothing else to ask."""
        if relation == self._form or relation in self._indirect:
            return True
        role = self.roles.get(relation)
        if role is None or self._graph.sources_of(2 * relation + 1)[0] < self.first_literal:
            return False
        labels = labels_given / self._graph.count(2 * relation)
        may_be_label = role in (Role.FULL_NAME, Role.TITLE, Role.DESCRIPTION)
        return role in CERTAIN_ROLES or (may_be_label and labels >= _MIN_LABEL_SHARE)

    def names(self, nodes: Ints) -> pl.DataFrame:
        """Each node's label, then its aliases: node, text, role, is_label, relation and source.

        `source` is the literal that holds the text, `FROM_ID`, or null for a name made of two.
        """
        entities = nodes[nodes >= self.first_entity]
        tails = names_from_ids(self._terms[entities].str.slice(1))
        is_opaque = _TEXT.str.contains(r"^\S*\d\S*$")
        from_ids = pl.DataFrame({"node": entities, "text": tails}).with_columns(
            role=pl.when(is_opaque).then(Role.OPAQUE_ID).otherwise(Role.WORDED_ID).cast(pl.Int32),
            foreign=pl.lit(2, pl.Int32),
            relation=pl.lit(-1, pl.Int32),
            source=pl.lit(FROM_ID, pl.Int32),
        )
        stated = pl.concat([from_ids.clear(), *(self._stated(nodes, r) for r in self.roles)])
        # A blank node that only mentions a code, as an address does, is still unnamed.
        is_mention = _ROLE.is_in([Role.OTHER_CODE, Role.ONLY_NAME])
        stated = stated.filter(~is_mention | (pl.col("node") >= self.first_entity))
        stated = _with_full_names(_demote_titles(stated, from_ids))
        # A label in any language is better than an id, and a worded id than a mere description.
        is_weak = _ROLE >= Role.WORDED_ID
        is_short_id = (_ROLE == Role.WORDED_ID) & _TEXT.str.contains("^[A-Z]{1,5}$")
        order = is_weak * 1024 + pl.when(is_weak).then(0).otherwise("foreign") * 256
        order += pl.when(is_short_id).then(Role.ALIAS).otherwise(_ROLE) * 4 + pl.col("foreign")
        names = (
            pl.concat([stated, from_ids])
            .with_columns(order=pl.col("node").cast(pl.Int64) * 2048 + order)
            .sort("order")
        )
        if names["order"].eq(names["order"].shift()).any():
            names = names.sort("order", "text", "relation", "source")
        names = names.with_columns(is_label=pl.col("node").ne_missing(pl.col("node").shift()))
        # In a question, a bare number is far more often a value than a row's serial number.
        is_serial = (_ROLE >= Role.CODE) & _TEXT.str.contains(_SERIAL)
        return names.filter(pl.col("is_label") | ~(is_serial | (_ROLE == Role.ONLY_NAME)))

    def _facts(self, heads: Ints, tails: Ints) -> pl.DataFrame:
        is_literal = tails >= self.first_literal
        heads, tails = heads[is_literal], tails[is_literal]
        facts = literal_parts(self._terms[tails]).with_columns(
            node=heads, cls=self._classes[heads], source=tails
        )
        return facts.filter(_TEXT.str.strip_chars() != "")

    def _stated(self, nodes: Ints, relation: int) -> pl.DataFrame:
        sources, tails = self._graph.edges(nodes, 2 * relation)
        if relation in self._indirect and self._form is not None:
            labels = np.unique(tails)
            owners, texts = self._graph.edges(labels, 2 * self._form)
            found, places = locate(labels[owners], tails)
            sources, tails = sources[found], texts[places]
        facts = self._facts(nodes[sources], tails)
        if relation in self._by_class:
            facts = facts.join(self._by_class[relation], on="cls")
        else:
            facts = facts.with_columns(role=pl.lit(self.roles[relation], pl.Int32))
        tag = pl.col("tag").str.to_lowercase() + "-"
        foreign = (
            pl.when(tag.str.starts_with(f"@{self._language}-") | ~tag.str.starts_with("@"))
            .then(0)
            .when(tag.str.starts_with("@en-") | (tag == "@mul-"))
            .then(1)
            .otherwise(2)
        )
        return facts.with_columns(foreign=foreign, relation=pl.lit(relation, pl.Int32))[_COLUMNS]

    def _sample(self, relation: int) -> pl.Series:
        """Some of a relation's texts; none if it also leads to things."""
        tails = spaced(self._graph.sources_of(2 * relation + 1), _SAMPLE)
        return literal_parts(self._terms[tails if tails[0] >= self.first_literal else []])["text"]

    def _noun(self, cls: int) -> str:
        return singular(spell_out(name_from_id(self._terms[cls][1:]))) if cls >= 0 else ""

    def _look_like_codes(self, relation: int) -> bool:
        if len(texts := self._sample(relation)) < _MIN_UNANNOUNCED_CODES:
            return False
        fitting = texts.str.contains(_CAPITALS) & texts.str.contains("[A-Z]")
        return fitting.sum() >= _MIN_FITTING * len(texts)

    def _judge(self, relation: int, role: Role | None) -> dict[int, Role]:
        """A field names the members of a class if it is short there and tells them apart."""
        shape = _SHAPES.get(role, _SHORT) if role else _CAPITALS
        judged = (
            self._facts(*self._graph.pairs(2 * relation))
            .group_by("cls")
            .agg(
                pl.len(),
                distinct=_TEXT.n_unique() / pl.len(),
                fitting=_TEXT.str.contains(shape).mean(),
                are_serials=_TEXT.str.contains(_SERIAL).all(),
            )
            .filter(pl.col("fitting") >= _MIN_FITTING)
        )
        field = self._fields[relation]
        owner = whose_name(field) if role == Role.CLASS_NAME else field.rpartition(" ")[0]
        roles = {}
        for cls, count, distinct, _, are_serials in judged.iter_rows():
            is_own = cls >= 0 and singular(owner) == self._noun(cls)
            if role == Role.FULL_NAME or (role == Role.CLASS_NAME and is_own):
                roles[cls] = Role.FULL_NAME
            elif distinct < _MIN_DISTINCT:
                continue
            elif role == Role.OTHER_CODE and is_own:
                roles[cls] = Role.KEY
            elif role == Role.CLASS_NAME:
                if cls >= 0 and count >= _MIN_ONLY_NAMES and not are_serials:
                    roles[cls] = role
            elif role not in (None, Role.OTHER_CODE):
                roles[cls] = role
            elif (role or count >= _MIN_UNANNOUNCED_CODES) and not are_serials:
                roles[cls] = Role.OTHER_CODE
        return roles

    def _choose_class_names(self, judged: dict[int, dict[int, Role]]) -> None:
        """Of the fields such as "club name" that tell a class's members apart, one may name them.

        It is the one that abbreviates the class, or else the only one.
        """
        offers: dict[int, dict[int, str]] = defaultdict(dict)
        for relation, roles in judged.items():
            for cls in [cls for cls, role in roles.items() if role == Role.CLASS_NAME]:
                offers[cls][relation] = singular(whose_name(self._fields[relation]))
                del roles[cls]
        if not offers:
            return
        named = {c for roles in judged.values() for c, role in roles.items() if role <= Role.TITLE}
        for relation in (n for n, role in self.roles.items() if role != Role.ALIAS):
            named.update(np.unique(self._classes[self._graph.sources_of(2 * relation)]).tolist())
        nouns = set(map(self._noun, np.unique(self._classes).tolist()))
        for cls in offers.keys() - named:
            free = {n: owner for n, owner in offers[cls].items() if owner not in nouns}
            if own := [n for n, owner in free.items() if abbreviates(owner, self._noun(cls))]:
                judged[own[0]][cls] = Role.FULL_NAME
            elif len(only := [n for n in free if not _SOMEONE_ELSE.search(free[n])]) == 1:
                judged[only[0]][cls] = Role.ONLY_NAME


def _demote_titles(stated: pl.DataFrame, from_ids: pl.DataFrame) -> pl.DataFrame:
    """A title that has nothing of a worded id, as "Engineer" has nothing of Ada, is no label."""
    if not (stated["role"] == Role.TITLE).any():
        return stated
    opening = _TEXT.str.to_lowercase().str.extract(f"([a-z]{{2,{_ID_LETTERS_COMPARED}}})")
    worded = from_ids.filter(_ROLE == Role.WORDED_ID).select("node", opening=opening)
    differs = ~_TEXT.str.to_lowercase().str.contains(pl.col("opening"), literal=True)
    role = pl.when((_ROLE == Role.TITLE) & differs).then(Role.OTHER_TITLE).otherwise(_ROLE)
    return stated.join(worded, "node", "left").with_columns(role=role.cast(pl.Int32))[_COLUMNS]


def _with_full_names(stated: pl.DataFrame) -> pl.DataFrame:
    first, given, family = (
        stated.filter(role == _ROLE).sort("foreign", "text").unique("node", keep="first")
        for role in PERSONAL_ROLES
    )
    is_formal = (_ROLE == Role.GIVEN) & pl.col("node").is_in(first["node"].implode())
    full = (
        pl.concat([first, given])
        .join(family, "node")
        .with_columns(
            text=_TEXT + " " + pl.col("text_right"),
            role=pl.when(is_formal)
            .then(Role.OTHER_NAME)
            .otherwise(Role.GIVEN_AND_FAMILY)
            .cast(pl.Int32),
            relation=pl.lit(-1, pl.Int32),
            source=pl.lit(None, pl.Int32),
        )
    )
    return pl.concat([stated, full[_COLUMNS]])


def one_class_each(graph: Adjacency, classing: list[int], node_count: int) -> Ints:
    """Each node's largest class, or -1."""
    classes = np.full(node_count, -1, np.int32)
    for relation in classing:
        sizes = graph.sizes(2 * relation + 1)
        of, members = graph.pairs(2 * relation + 1)
        order = sizes.repeat(sizes).argsort(kind="stable")
        classes[members[order]] = of[order]
    return classes
