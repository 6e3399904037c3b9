"""Adapting, a short training of each ranker, and asking with what was trained."""

from random import Random

from benchmarks.setup import print_header, print_row
from benchmarks.wide import calls, jobs
from benchmarks.wide.asking import CANDIDATES, checks
from benchmarks.wide.interfaces import INTERFACES, medians, through_each

# Enough to time each stage. A model of full training has the same size.
RANKERS = {
    "match": {"rounds": 1},
    "cross": {"rounds": 1, "max_steps": 4},
    "fusion": {"rounds": 1, "max_steps": 4},
}
ASKED = 30


def sample(questions, count, seed):
    return Random(seed).sample(questions, min(count, len(questions)))


def model_folder(inputs, subject, name):
    return inputs.work / "models" / f"{subject.name}-{name}"


def report_training(inputs):
    print_header("Training", "graph", "job", "questions", *jobs.COLUMNS)
    for subject in inputs.subjects:
        answerable = [question for question in subject.questions if question.answers]
        questions = sample(answerable, inputs.sizes.training_questions, inputs.bench.seed)
        path = jobs.write_question_file(inputs.work / "training.jsonl", questions)
        cells = train(subject.index, None, model_folder(inputs, subject, "adapted"), {})
        print_row(subject.name, "adapting", "its own", *cells)
        for ranker, settings in RANKERS.items():
            out = model_folder(inputs, subject, ranker)
            cells = train(subject.index, path, out, settings | {"ranker": ranker})
            print_row(subject.name, f"`{ranker}`", len(questions), *cells)


def train(index, questions, out, settings):
    arguments = ["train", "--graph", index, "--out", out]
    arguments += ["--questions", questions] if questions else []
    arguments += [f"--set={name}={value}" for name, value in settings.items()]
    return jobs.both_ways(calls.train, (index, questions, out, settings), arguments)


def report_rankers(inputs):
    print_header("Each ranker: median ms", "graph", "ranker", "request", *INTERFACES)
    for subject in inputs.subjects:
        asked = sample(subject.questions, ASKED, inputs.bench.seed)
        groups = {
            "asking": [{"question": question.text} for question in asked],
            f"checking {CANDIDATES} candidates": checks(subject, inputs.bench.seed),
        }
        for ranker in RANKERS:
            sessions = through_each(subject.index, model_folder(inputs, subject, ranker), groups)
            for group in groups:
                print_row(subject.name, f"`{ranker}`", group, *medians(sessions, group))
            peaks = (f"{session.megabytes:,.0f}" for session in sessions)
            print_row(subject.name, f"`{ranker}`", "peak MB", *peaks)


def run(inputs):
    report_training(inputs)
    report_rankers(inputs)
