"""Accuracy against time, for the README."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

COLOURS = {"askgraph": "#1f6feb", "graphwalk": "#bf6a02", "LlamaIndex": "#6e40c9"}
TICKS = {1: "1 ms", 10: "10 ms", 100: "100 ms", 1000: "1 s", 10_000: "10 s"}


def draw(averages, graph_count, path):
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for system, (hits, milliseconds, _) in averages.items():
        name, _, variant = system.partition(", ")
        colour = COLOURS[name]
        fill = "white" if variant else colour
        axes.plot(milliseconds, hits, "o", color=colour, markerfacecolor=fill, markersize=10)
        axes.annotate(
            f"{system}\n{hits:.0f}%, {milliseconds:,.{1 if milliseconds < 10 else 0}f} ms",
            (milliseconds, hits),
            xytext=(0, -11 if variant else 9),
            textcoords="offset points",
            ha="center",
            va="top" if variant else "bottom",
            color=colour,
        )
    axes.set(xscale="log", xlim=(0.3, 10_000), ylim=(0, 100))
    axes.set(xlabel="median time for a question (log scale)", ylabel="Hits@1, %")
    axes.set_xticks(list(TICKS), TICKS.values())
    axes.xaxis.set_minor_locator(NullLocator())
    title = f"The same encoder, no LLM and no training: averages over {graph_count} graphs"
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    figure.savefig(path, dpi=120)
