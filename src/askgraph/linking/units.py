"""Units of measure, so that "5 minutes" can be compared with a value stored in seconds."""

from askgraph.text import fold_words

_SIZES = {
    "length": {
        "mm millimetre millimeter": 1e-3,
        "cm centimetre centimeter": 1e-2,
        "m metre meter": 1,
        "km kilometre kilometer": 1e3,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
    },
    "mass": {
        "mg milligram": 1e-3,
        "g gram gramme": 1,
        "kg kilo kilogram": 1e3,
        "tonne ton": 1e6,
        "oz ounce": 28.349523125,
        "lb pound": 453.59237,
    },
    "time": {
        "ms millisecond": 1e-3,
        "sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86400,
        "wk week": 604800,
        "month": 2629800,
        "yr year": 31557600,
    },
    "volume": {"ml millilitre milliliter": 1e-3, "cl": 1e-2, "l litre liter": 1, "m3": 1e3},
    "area": {"m2 sqm": 1, "sqft": 0.09290304, "acre": 4046.8564224, "ha hectare": 1e4, "km2": 1e6},
    "speed": {"kmh kph": 1, "mph": 1.609344, "knot": 1.852},
    "data": {"byte": 1, "kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb": 1e12},
    "power": {"w watt": 1, "kw kilowatt": 1e3, "mw megawatt": 1e6, "gw gigawatt": 1e9},
}
# Each spelling's dimension and size.
UNITS = {
    spelling: (dimension, float(size))
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for spelling in (name, f"{name}s")[: 1 + (len(name) > 1)]
}
_STORED_SCALES = {"thousands": 1e3, "millions": 1e6, "billions": 1e9}


def convert(number: float, unit: str | None, description: str) -> tuple[float, bool]:
    """`number` in the unit that a relation's name or comment states, and whether it states one.

    >>> convert(5, "minutes", "length ms"), convert(2e6, None, "population in millions")
    ((300000.0, True), (2.0, True))
    """
    dimension, size = UNITS.get(unit or "", (None, 1.0))
    # A unit ends a name, whereas "min" may open one.
    for word in reversed(fold_words(description)):
        if word in UNITS and UNITS[word][0] == dimension:
            return float(f"{number * size / UNITS[word][1]:.12g}"), True
        if word in _STORED_SCALES and number >= _STORED_SCALES[word] / 10:
            return number / _STORED_SCALES[word], True
    return number, False
