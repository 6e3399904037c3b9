"""Asking, scoring and training."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from askgraph.api.contents import Contents
from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import Report, examine, labelled, report, require_answers
from askgraph.extras import needs_extra
from askgraph.graph.index import Index
from askgraph.pipeline.batch import answer_all, answer_line, answer_row
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import MODEL_FORMAT, Model
from askgraph.pipeline.submission import answer_flags, write_submission
from askgraph.progress import track
from askgraph.question import Question
from askgraph.readers.questions import read_questions, record_question
from askgraph.results.result import Result
from askgraph.storage import replacing
from askgraph.training.presets import PRESETS, choose_settings

T = TypeVar("T")
PathName: TypeAlias = str | PathLike[str]
Questions: TypeAlias = PathName | Iterable[Question | str | Mapping[str, Any]]


class Graph(Contents):
    """A graph and the model that answers over it. Get one from `load` or `index`.

    It is safe to share between threads. Wherever `questions` are taken, they may be a question
    file, or a list of texts, of `Question`s, or of dicts with a file's fields. With `workers` above
    1, new processes import your script, so it needs an `if __name__ == "__main__":` guard. `ray` is
    the address of a Ray cluster to answer on instead.
    """

    def __init__(
        self, index: Index | None, model: Model | None = None, device: str = "cpu"
    ) -> None:
        super().__init__(index)
        self._model, self._device = model, device

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._index, self._model or Model.load(), self._device)

    def ask(
        self,
        question: str | Question,
        *,
        topics: str | Sequence[str] = (),
        candidates: str | Sequence[str] = (),
        reading: int | None = None,
    ) -> Result:
        """Answer one question. `topics` are the ids of nodes to start from, in place of linking.

        With `candidates` (ids or names), only they are ranked, and each gets a verdict. `reading`
        chooses among the result's `readings`, from 1.
        """
        question = _as_question(question)
        if topics:
            question = replace(question, topics=topics)
        if candidates:
            question = replace(question, candidates=candidates, rows=())
        if reading is not None:
            question = replace(question, reading=reading)
        return self._engine.answer(question)

    def answer_ids(self, question: Question) -> list[str]:
        """The question's known answers as a result would give them. Each must be in the graph."""
        from askgraph.api.known_answers import as_in_graph

        return list(as_in_graph([question], self._loaded(), is_strict=True)[0].answers or ())

    def examples(self, count: int = 5) -> list[str]:
        """Up to `count` questions that this graph can answer."""
        from askgraph.generating.examples import example_questions

        return example_questions(self._engine, count) if self._loaded().schema.hops else []

    def predict(
        self, questions: Questions, *, workers: int = 1, ray: str | None = None
    ) -> list[Result]:
        """Answer each question in order. A bad one gets a result with `error` set."""
        return list(self._answer_all(_as_questions(questions), answer_row, workers, ray))

    def write_predictions(
        self, questions: Questions, out: PathName, *, workers: int = 1, ray: str | None = None
    ) -> list[str]:
        """Write a JSON line for each question, and return the errors among them.

        A `.tsv` gets a line for each candidate instead, with 1 where it is supported.
        """
        path, is_table = Path(out), Path(out).suffix.lower() == ".tsv"
        if not is_table and path.suffix.lower() not in (".jsonl", ".ndjson", ".json"):
            raise AskGraphError(
                f"{path}: end the name in .jsonl, or in .tsv for a table of verdicts"
            )
        listed = _as_questions(questions)
        if isinstance(questions, str | PathLike) and path.exists() and path.samefile(questions):
            raise AskGraphError(f"{path} is the question file; write the predictions elsewhere")
        if is_table and not any(question.candidates for question in listed):
            raise AskGraphError(f"{path}: the questions have no candidates; end the name in .jsonl")
        errors = []
        with replacing(path) as file:
            if is_table:
                rows = self._answer_all(listed, answer_flags, workers, ray)
                flags, errors = map(list, zip(*rows))
                file.write(write_submission(listed, flags))
            else:
                for line, error in self._answer_all(listed, answer_line, workers, ray):
                    file.write(line)
                    errors.append(error)
        return list(filter(None, errors))

    def evaluate(self, questions: Questions, *, workers: int = 1) -> Report:
        """Percentages for "all" and for each `kind` of question."""
        listed = labelled(self._with_answers(questions))
        return report(listed, self._answer_all(listed, examine, workers))

    def train(
        self,
        questions: Questions | None,
        out: PathName,
        *,
        dev: Questions | None = None,
        preset: str = "fast",
        seed: int = 0,
        **settings: Any,
    ) -> "Graph":
        """Fine-tune this graph's model, save it in `out`, and return the graph with it.

        `settings` change those of the preset, as in `ranker="cross", epochs=2`. With None for
        `questions`, it adapts to the graph on questions that it writes itself.
        """
        chosen = choose_settings(preset, settings)
        MODEL_FORMAT.check_writable(Path(out))
        if questions is None and (dev is not None or chosen != PRESETS["fast"]):
            raise AskGraphError("dev questions, presets and settings need questions to train on")
        listed = [
            None if given is None else self._with_answers(given) for given in (questions, dev)
        ]
        start = self._model or Model.load()
        with needs_extra("train"):
            from askgraph.training.adaptation import adapt_model
            from askgraph.training.processes import on_main
            from askgraph.training.trainer import train_model

            if listed[0] is None:
                model = adapt_model(self._index, start, seed)
            else:
                model = train_model(self._index, start, listed[0], listed[1], chosen, seed)
        on_main(lambda: model.save(Path(out)))
        return Graph(self._index, model, self._device)

    def _with_answers(self, questions: Questions) -> list[Question]:
        from askgraph.api.known_answers import as_in_graph

        listed = _as_questions(questions)
        return as_in_graph(listed, self._index) if self._index else listed

    def _answer_all(
        self,
        questions: Sequence[Question],
        task: Callable[[Engine, Question], T],
        workers: int,
        ray: str | None = None,
    ) -> Iterator[T]:
        if not self._index and questions and all(q.facts is None for q in questions):
            raise AskGraphError("the questions bring no graphs of their own; give one with --graph")
        if ray is None:
            results = answer_all(self._engine, questions, task, workers)
        else:
            with needs_extra("ray"):
                from askgraph.pipeline.cluster import answer_on_ray
            model = self._model or Model.load()
            results = answer_on_ray(ray, self._index, model, self._device, questions, task)
        return track(results, "Answering", len(questions))


def compare(questions: Questions, first: PathName, second: PathName) -> Report:
    """A paired t-test between two prediction files, on Hits@1 and F1."""
    with needs_extra("train"):
        from askgraph.evaluation import significance
    from askgraph.api.known_answers import as_predicted

    listed = _as_questions(questions)
    require_answers(listed)
    before, labels = significance.read_outcomes(Path(first), listed)
    after, more_labels = significance.read_outcomes(Path(second), listed)
    return significance.compare(as_predicted(listed, labels | more_labels), before, after)


def _as_question(question: Question | str) -> Question:
    if not isinstance(question, Question | str):
        raise AskGraphError(f"a question is a str or a Question, not {type(question).__name__}")
    return Question(question) if isinstance(question, str) else question


def _as_questions(questions: Questions) -> list[Question]:
    if isinstance(questions, str | PathLike):
        return read_questions(Path(questions))
    return [
        record_question(given, number) if isinstance(given, Mapping) else _as_question(given)
        for number, given in enumerate(questions, 1)
    ]
