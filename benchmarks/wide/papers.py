"""The two papers' presets beside the shipped model."""

from dataclasses import replace
from random import Random
from statistics import median

from askgraph.pipeline.model import Model
from askgraph.training.presets import PRESETS
from benchmarks.setup import print_header, print_row
from benchmarks.timing import isolated
from benchmarks.wide import calls

# Answering costs the same however little a model was trained.
BARELY = {"max_steps": 1, "batch_size": 2, "dev_questions": 1}
TRAINED_ON, TIMED = 3, 30
# It reads 500 candidates with BERT, in seconds a question.
TIMED_FOR_YAN = 2


def barely_trained(inputs, preset, index, questions):
    """Training scores whole subgraphs, so it gets small ones; the model then gets the preset's."""
    folder, settings = inputs.work / "models" / preset, BARELY | {"preset": preset, "entities": 20}
    isolated(calls.train, index, questions, folder, settings)
    if (model := Model.load(folder)).retrieval:
        retrieval = replace(model.retrieval, entities=PRESETS[preset].entities)
        replace(model, retrieval=retrieval).save(folder)
    return folder


def run(inputs):
    bench = inputs.bench
    webqsp = bench.index("webqsp237"), bench.questions("webqsp237/dev.jsonl")
    rows = [q for q in bench.questions("textgraphs/human_annotated_test.tsv") if len(q.rows) == 11]
    print_header("The papers' presets", "task", "model", "questions", "median ms", "peak MB")
    for task, preset, index, questions in (
        ("webqsp237, topics given", "yan2021", *webqsp),
        ("TextGraphs-17, 11 candidates", "tigformer", None, rows),
    ):
        sample = Random(bench.seed).sample(questions, TRAINED_ON + TIMED)
        folder = barely_trained(inputs, preset, index, sample[:TRAINED_ON])
        requests = [{"question": question} for question in sample[TRAINED_ON:]]
        for label, model in (("shipped", None), (f"`{preset}`", folder)):
            count = TIMED_FOR_YAN if model and preset == "yan2021" else TIMED
            times, megabytes = isolated(calls.serve_warm, index, model, requests[:count])
            print_row(task, label, count, f"{median(times):,.1f}", f"{megabytes:,.0f}")
