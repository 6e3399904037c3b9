"""Sentences labelled with a relation: WebRED's and FewRel's own files, and JSON Lines."""

import json
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.readers.files import format_suffix, open_bytes, read_text

_WEBRED_MARK = re.compile(r"(SUBJ|OBJ)\{(.*?)\}")


@dataclass(frozen=True)
class RelationSentence:
    """`holds` is whether the sentence states the relation. `mentions` are the head's and tail's."""

    text: str
    head: str
    relation: str
    tail: str
    holds: bool
    mentions: tuple[str, str]


def read_relation_sentences(path: Path) -> list[RelationSentence]:
    readers = {".tfrecord": _read_webred, ".json": _read_fewrel, ".jsonl": _read_lines}
    if format_suffix(path) not in readers:
        raise AskGraphError(f"{path}: relation sentences must be in {' or '.join(readers)} files")
    sentences: list[RelationSentence | None] = []
    try:
        for sentence in readers[format_suffix(path)](path):
            sentences.append(sentence)
    except (ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        raise AskGraphError(f"{path}, record {len(sentences) + 1}: malformed ({error!r})") from None
    return [sentence for sentence in sentences if sentence]


def _read_lines(path: Path) -> Iterator[RelationSentence]:
    for row in map(json.loads, filter(str.strip, read_text(path).split("\n"))):
        text, head, relation, tail = (
            row[name].strip() for name in ("text", "head", "relation", "tail")
        )
        yield RelationSentence(
            text, head, relation, tail, bool(row.get("holds", True)), (head, tail)
        )


def _read_fewrel(path: Path) -> Iterator[RelationSentence]:
    """Its relations are Wikidata ids, named by the `pid2name.json` that comes with it."""
    listing = next(iter(sorted(path.parent.glob("*pid2name.json"))), None)
    if not listing:
        raise AskGraphError(f"{path}: put FewRel's pid2name.json in the same folder")
    names = json.loads(read_text(listing))
    for relation, rows in json.loads(read_text(path)).items():
        for row in rows:
            head, tail = (" ".join(row["tokens"][n] for n in row[end][2][0]) for end in "ht")
            text = " ".join(row["tokens"])
            yield RelationSentence(
                text, row["h"][0], names[relation][0], row["t"][0], True, (head, tail)
            )


def _read_webred(path: Path) -> Iterator[RelationSentence | None]:
    """None for a sentence on which the raters tied."""
    with open_bytes(path) as file:
        # A TFRecord is a length, its checksum, a tf.Example, and that one's checksum.
        while header := file.read(12):
            size = struct.unpack("<Q4x", header)[0]
            record = file.read(min(size, 1 << 24) + 4)
            if len(record) != size + 4:
                raise ValueError("the record is cut short")
            row = _example_features(record[:size])
            against = row["num_raters"] - row["num_pos_raters"]
            marked = dict(_WEBRED_MARK.findall(row["sentence"]))
            sentence = RelationSentence(
                _WEBRED_MARK.sub(r"\2", row["sentence"]),
                row["source_name"],
                row["relation_name"],
                row["target_name"],
                row["num_pos_raters"] > against,
                (marked.get("SUBJ", ""), marked.get("OBJ", "")),
            )
            yield None if row["num_pos_raters"] == against else sentence


def _example_features(record: bytes) -> dict[str, Any]:
    """Each feature's first value, read without TensorFlow's schema: text, or a small count."""
    from google.protobuf import empty_pb2, message, unknown_fields

    def fields(data: bytes) -> list[Any]:
        try:
            return list(unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data)))
        except message.DecodeError:
            raise ValueError("not a tf.Example") from None

    features = {}
    for entry in fields(fields(record)[0].data):
        name, feature = fields(entry.data)
        values = fields(feature.data)[0]
        first = fields(values.data)[0].data
        features[name.data.decode()] = first.decode() if values.field_number == 1 else first[0]
    return features
