"""Draws line plots side by side. Usage: plot.py IMAGE PANELS_AS_JSON"""

from __future__ import annotations

import json
import sys

from matplotlib.figure import Figure


def main() -> None:
    panels = json.loads(sys.argv[2])
    figure = Figure(figsize=(4.6 * len(panels), 3.4), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        if "band" in panel:
            axes.fill_between(*panel.pop("band"), alpha=0.25, label="95% interval")
        if "dots" in panel:
            axes.plot(*panel.pop("dots"), "k.", markersize=3)
        for label, points in panel.pop("lines").items():
            style = (
                "k--" if label in ("target", "cost model") else ".-" if len(points) < 99 else "-"
            )
            axes.plot(*zip(*points, strict=True), style, label=label, linewidth=1.2)
        axes.set(**panel)
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
    figure.savefig(sys.argv[1], dpi=90)


if __name__ == "__main__":
    main()
