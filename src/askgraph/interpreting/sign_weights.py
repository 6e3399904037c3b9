"""What each sign adds to a query's score. A model keeps its own, which the recipe adjusts."""

from collections.abc import Mapping

SIGN_WEIGHTS = {
    "query": 3.1,  # any query at all, against "no answer"
    "plain": 6.0,  # a reading that needs no chain
    "chain_score": -0.2,  # the network is too sure of itself on a new graph
    # Of a mention that the graph lacks.
    "unknown_name": 2.0,  # how good a query would be, were it there
    "unknown_beside": 0.5,  # the score of the query from the names beside it
    "unknown_nearly": -2.2,  # it is part of a name, or a slip from one
    "unknown_asked": -1.6,  # it stands where the class of the answers would
    "unknown_meant": -2.3,  # how near it comes to a word of the schema
    # Of the question's words.
    "many_choices": -0.65,  # among many relations, one fits by chance
    "name_meant": 1.6,  # how near it comes to the words in the names of the relations
    "name_unsaid": -0.45,  # the number of those that it does not have
    "name_far": -0.6,  # and of those that none of its words comes near
    "lopsided": -4.1,  # such a relation gives nearly everything one answer, which is seldom news
    "relation_unused": -1.5,  # it spells out a relation that the query does not follow
    "word_unused": -0.4,  # or a word of one
    "stray_word": -0.85,  # a word that has nothing to do with the query
    "with_grammar": 1.0,  # the word order puts the name at this end of the relation
    "against_grammar": -3.0,
    # Of the query's shape.
    "everything": -5.0,  # it starts from no mention
    "further_branches": 3.4,  # of those that are surely mentions
    "hub": -0.55,  # a well-connected name has some relation for any question, if not by name
    "same_hop_twice": -2.0,  # other than from part to whole
    "generations": 2.0,  # the same, for a word such as "grandmother"
    "repeated": 2.5,  # the question asks for any number of steps, and a hop allows that
    "unmarked_turn": -3.0,  # there and back, with no word such as "same" or "fellow"
    "inner_turn": -1.3,  # the same, on the way to something else
    "widened": -1.8,
    "unlike_alternatives": -2.5,
    "lone_check": 0.3,  # a yes or no about one mention
    "bare_check": -2.0,  # whether one name is another
    "flag_checked": 3.0,
    "counted": -1.5,  # "how many" is more often a stored number
    "idle": -4.2,  # the best of one
    "all_tied": -2.5,  # a superlative that singles nothing out
    "wrong_scale": -2.2,  # "the tallest" by a date, or "the newest" by a number
    # Of its answers.
    "vacant": -3.5,  # finding nothing is more often a misreading than a fact about the graph
    "vacant_check": -1.0,
    "plural": 0.5,  # their number, where a plural is asked for
    "singular": -0.4,
    "class_used": 1.0,
    "class_unused": -2.0,
    "class_words": 1.0,  # the ranker's cost for the words that a class explains after all
    "wrong_class": -4.7,
    "wrong_guessed_class": -1.0,
    "like_asked": 0.7,  # the asked noun names a relation that points to them
    "unlike_asked": -1.0,
    "echo": -2.5,  # they are another meaning of the words that were asked about
    "unnamed": -3.2,
    "truth_listed": -4.5,  # true and false, where things are wanted
}
# Some signs only make up for a network that has not met the graph's relations.
_OF_NAMES = ("name_meant", "name_unsaid", "name_far", "lopsided", "word_unused", "stray_word")
_ONCE_TRAINED = {"query": 1.0} | dict.fromkeys(("chain_score", "hub", *_OF_NAMES), 0.0)


def for_training(weights: Mapping[str, float], share: float) -> dict[str, float]:
    """`share`, from 0 to 1, is how well the network will come to know the graph."""
    return {
        name: round(weight + share * (_ONCE_TRAINED.get(name, weight) - weight), 3)
        for name, weight in weights.items()
    }
