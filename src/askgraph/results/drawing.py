"""A result's evidence as SVG. It has no script or style, so it is safe inside any page."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from askgraph.escaping import printable
from askgraph.results.layout import Layout, Role, Step, Stop, arrange
from askgraph.results.prose import tell_facts
from askgraph.results.result import Result

_INK, _MUTED, _LINE, _PAPER = "#1c2430", "#566173", "#8d97a7", "#ffffff"
_COLOURS: dict[Role, tuple[str, str]] = {
    "fact": ("#f3f5f8", "#c5ccd6"),
    "answer": ("#e2f4ee", "#0d7a5f"),
    "inferred": ("#fdf3dc", "#a86a00"),
    "rejected": (_PAPER, _LINE),
}
_FONT_SIZE, _LINE_HEIGHT = 13, 16
_PADDING, _MARGIN, _SPACING, _ARROW, _BEND = 10, 12, 12, 7, 56


@dataclass(frozen=True)
class Shape:
    """Paths run down an upright drawing, and across any other."""

    is_upright: bool
    breadth: int
    text_width: int


WIDE = Shape(is_upright=False, breadth=8, text_width=150)
NARROW = Shape(is_upright=True, breadth=3, text_width=88)


class _Box(NamedTuple):
    """A node's centre and size, along the paths and across them."""

    along: float
    across: float
    length: float
    breadth: float


def draw(result: Result, shape: Shape = WIDE) -> str:
    """The answers' paths; with no answer, those of the nearest candidate, dashed."""
    return _Drawing(result, arrange(result, shape.breadth), shape).svg()


class _Drawing:
    def __init__(self, result: Result, layout: Layout, shape: Shape) -> None:
        self._result, self._layout, self._shape = result, layout, shape
        self._notes = _notes(result, layout)
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self._boxes: dict[Stop, _Box] = {}
        self._gaps: dict[int, list[Step]] = defaultdict(list)
        for step in layout.steps:
            self._gaps[step.source.remaining].append(step)

    def svg(self) -> str:
        root = self._root
        SubElement(root, "title").text = self._description()
        paper = _add(root, "rect", "paper", width="100%", height="100%", rx=8, fill=_PAPER)
        width, height = self._turn(*self._place())
        for step in self._layout.steps:
            self._draw_step(step)
        for steps in self._gaps.values():
            self._name_steps(steps)
        for stop in self._boxes:
            self._draw_stop(stop)
        note_width = max(width - 2 * _MARGIN, 2 * self._shape.text_width + 100)
        lines = [line for note in self._notes for line in _wrap(note, note_width, 4)]
        whole = max([width, *(_width(line) + 2 * _MARGIN for line in lines)])
        if lines:
            block = len(lines) * _LINE_HEIGHT
            _write(root, "note", lines, width / 2, height + block / 2, _MUTED)
            height += block + _MARGIN
        # A note wider than the graph extends the view to both sides.
        left = f"{(width - whole) / 2:.0f}"
        paper.set("x", left)
        size = {"width": f"{whole:.0f}", "height": f"{height:.0f}"}
        root.attrib |= size | {"viewBox": " ".join([left, "0", *size.values()])}
        root.attrib |= {"font-family": "system-ui, sans-serif", "font-size": str(_FONT_SIZE)}
        return tostring(root, encoding="unicode")

    def _description(self) -> str:
        facts = [
            (source.id, relation, target.id) if is_forward else (target.id, relation, source.id)
            for (source, target, is_forward), relations in self._layout.steps.items()
            for relation in relations
        ]
        return "; ".join([*tell_facts([facts], self._result.labels), *self._notes])

    def _turn(self, along: float, across: float) -> tuple[float, float]:
        """Into x and y, and also back."""
        return (across, along) if self._shape.is_upright else (along, across)

    def _place(self) -> tuple[float, float]:
        """Centre each layer, and return the size of them all."""
        sizes = [[self._turn(*self._size(stop)) for stop in layer] for layer in self._layout.layers]
        spans = [sum(breadth + _SPACING for _, breadth in layer) - _SPACING for layer in sizes]
        along, whole = float(_MARGIN), max(spans, default=-_MARGIN) + 2 * _MARGIN
        if self._shape.is_upright:
            whole = max([whole, *(_width(self._name(s)) + 2 * _MARGIN for s in self._layout.steps)])
        for layer, layer_sizes, span in zip(self._layout.layers, sizes, spans):
            length, across = max(size[0] for size in layer_sizes), (whole - span) / 2
            for stop, (_, breadth) in zip(layer, layer_sizes):
                self._boxes[stop] = _Box(along + length / 2, across + breadth / 2, length, breadth)
                across += breadth + _SPACING
            along += length + self._gap(self._gaps.get(layer[0].remaining, []))
        return along, whole

    def _gap(self, steps: list[Step]) -> float:
        if not steps:
            return _MARGIN
        if self._shape.is_upright:
            return 52 + (_LINE_HEIGHT + 4) * len(self._named(steps))
        return _BEND + 32 + max(_width(self._name(step)) for step in steps)

    def _lines(self, stop: Stop) -> list[str]:
        is_alone = any(layer == [stop] for layer in self._layout.layers)
        room = WIDE.text_width if is_alone else self._shape.text_width
        return _wrap(self._result.labels[stop.id], room, 2)

    def _size(self, stop: Stop) -> tuple[float, float]:
        lines = self._lines(stop)
        return max(map(_width, lines)) + 2 * _PADDING, len(lines) * _LINE_HEIGHT + 2 * _PADDING

    def _name(self, step: Step) -> str:
        names = (self._result.labels[relation] for relation in self._layout.steps[step])
        return _wrap(", ".join(names), WIDE.text_width, 1)[0]

    def _named(self, steps: list[Step]) -> list[Step]:
        """Where upright steps between two layers are all alike, the middle one is named for all."""
        steps = sorted(steps, key=self._rank)
        is_shared = self._shape.is_upright and len(set(map(self._name, steps))) == 1
        return [steps[len(steps) // 2]] if is_shared else steps

    def _rank(self, step: Step) -> int:
        return sum(self._layout.layers[-1 - stop.remaining].index(stop) for stop in step[:2])

    def _ends(self, step: Step) -> tuple[float, float, float, float]:
        """Where a step leaves its source and meets its target, each along and across."""
        source, target = self._boxes[step.source], self._boxes[step.target]
        # Facts in both directions between two nodes run side by side.
        is_paired = step._replace(is_forward=not step.is_forward) in self._layout.steps
        shift = (-9 if step.is_forward else 9) * is_paired
        start, end = source.along + source.length / 2, target.along - target.length / 2
        return start, source.across + shift, end, target.across + shift

    def _bend(self, step: Step) -> tuple[float, float]:
        """Where along the paths a step bends. Sideways, it runs straight where there is room."""
        start, _, end, _ = self._ends(step)
        if self._shape.is_upright:
            return start, end
        sources, targets = (self._layout.layers[-1 - stop.remaining] for stop in step[:2])
        return (end - _BEND, end) if len(sources) > len(targets) else (start, start + _BEND)

    def _draw_step(self, step: Step) -> None:
        start, side, end, far_side = self._ends(step)
        first, last = self._bend(step)
        middle = (first + last) / 2
        curve = self._points((middle, side), (middle, far_side), (last, far_side))
        straight = self._points((start, side), (first, side))
        outline = f"M{straight} C{curve} L{self._points((end, far_side))}"
        _add(self._root, "path", "step", d=outline, fill="none", stroke=_LINE, stroke_width=1.25)
        tip, at, back = (end, far_side, -_ARROW) if step.is_forward else (start, side, _ARROW)
        corners = self._points((tip, at), (tip + back, at - 4), (tip + back, at + 4))
        _add(self._root, "polygon", "arrow", points=corners, fill=_LINE)

    def _name_steps(self, steps: list[Step]) -> None:
        named = self._named(steps)
        places: dict[tuple[float, float], dict[str, None]] = defaultdict(dict)
        for number, step in enumerate(named):
            start, side, end, far_side = self._ends(step)
            first, last = self._bend(step)
            if self._shape.is_upright:
                # Names are wider than the space between upright steps, so each has its own height.
                share = (number + 1.5) / (len(named) + 2)
                eased = share * share * (3 - 2 * share)
                x, y = side + (far_side - side) * eased, start + (end - start) * share
            elif first > start:
                x, y = (start + first) / 2, side
            else:
                x, y = (last + end - _ARROW) / 2, far_side
            places[x, y][self._name(step)] = None
        # Steps that join before their straight run share it, and so share one place for names.
        for (x, y), names in places.items():
            name = " / ".join(names)
            _add_box(self._root, "paper", x, y, _width(name) + 6, _LINE_HEIGHT, fill=_PAPER)
            _write(self._root, "relation", [name], x, y, _MUTED)

    def _draw_stop(self, stop: Stop) -> None:
        box = self._boxes[stop]
        role = self._layout.roles.get(stop.id, "fact")
        group = _add(self._root, "g", f"node {role}")
        SubElement(group, "title").text = printable(self._result.labels[stop.id])
        fill, stroke = _COLOURS[role]
        dashes = "4 3" if role in ("inferred", "rejected") else "none"
        centre, size = self._turn(box.along, box.across), self._turn(box.length, box.breadth)
        _add_box(group, "box", *centre, *size, fill=fill, stroke=stroke, stroke_dasharray=dashes)
        _write(group, "label", self._lines(stop), *centre, _INK)

    def _points(self, *points: tuple[float, float]) -> str:
        return " ".join("{:.1f},{:.1f}".format(*self._turn(*point)) for point in points)


def _notes(result: Result, layout: Layout) -> list[str]:
    notes = [] if result.answers else [f"No answer: {result.reason}."]
    drawn = {stop.id for layer in layout.layers for stop in layer}
    if result.answers and result.answers[0].id not in drawn:
        notes.append(f"Answer: {result.answers[0].label}")
    if any(answer.inferred for answer in result.answers):
        notes.append("Inferred from these facts, not stored.")
    if layout.paths_left_out:
        notes.append(f"Paths not drawn: {layout.paths_left_out:,}")
    return list(map(printable, notes))


def _add(parent: Element, tag: str, classes: str, /, **attributes: str | float) -> Element:
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:g}"
        for name, value in attributes.items()
    }
    return SubElement(parent, tag, {"class": classes} | written)


def _add_box(
    parent: Element, classes: str, x: float, y: float, width: float, height: float, **paint: str
) -> None:
    frame = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    _add(parent, "rect", classes, rx=7, **frame, **paint)


def _write(parent: Element, classes: str, lines: list[str], x: float, y: float, ink: str) -> None:
    """Centred on (x, y)."""
    first = y - (len(lines) - 1) * _LINE_HEIGHT / 2 + 0.35 * _FONT_SIZE
    for number, line in enumerate(lines):
        baseline = first + number * _LINE_HEIGHT
        _add(parent, "text", classes, x=x, y=baseline, fill=ink, text_anchor="middle").text = line


def _character_width(character: str) -> float:
    """An upper estimate, since the font is the viewer's."""
    if east_asian_width(character) in "WF" or character in "mwMW@":
        return _FONT_SIZE
    if character in " ijlftr.,:;'!|()I":
        return 0.38 * _FONT_SIZE
    return (0.72 if character.isupper() else 0.62) * _FONT_SIZE


def _width(text: str) -> float:
    return sum(map(_character_width, text))


def _wrap(text: str, room: float, most_lines: int) -> list[str]:
    """
    >>> _wrap("Royal Observatory at Greenwich", 120, 2)
    ['Royal', 'Observatory at G…']
    """
    lines: list[str] = []
    rest = printable(text)
    while True:
        widths = accumulate(map(_character_width, rest))
        fitting = len(list(takewhile(lambda width: width <= room, widths)))
        if fitting == len(rest):
            return [*lines, rest]
        if len(lines) + 1 == most_lines:
            return [*lines, f"{rest[: fitting - 1]}…"]
        cut = rest.rfind(" ", 1, fitting + 1) + 1 or fitting
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:]
