import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

EVALUATE = "evaluate --model run --data t.csv --held-out --report report.html"
# The texts of charts that reach outside their chart.
CLIPPED = """[...document.querySelectorAll('svg text')].filter(text => {
    const [a, b] = [text, text.closest('svg')].map(node => node.getBoundingClientRect());
    return a.left < b.left - 1 || a.right > b.right + 1 || a.bottom > b.bottom + 1;
}).map(text => text.textContent)"""


def shardgp(line):
    subprocess.run([os.environ["SHARDGP"], *shlex.split(line)], check=True)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def report(browser, tmp_path, monkeypatch, request):
    """Runs a command and opens its report.html, which must load nothing and fit its window."""
    monkeypatch.chdir(tmp_path)

    def show(command):
        shardgp(command)
        page = browser.new_page(offline=True, viewport={"width": 1100, "height": 800})
        events = []
        for event in ("request", "dialog", "pageerror"):
            page.on(event, lambda what: events.append(what))
        page.goto((tmp_path / "report.html").as_uri())
        page.screenshot(
            path=Path(os.environ["SCREENSHOTS"], f"{request.node.name}.png"), full_page=True
        )
        assert len(events) == 1
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate(CLIPPED) == []
        for figure in page.locator("figure").all():
            assert figure.locator("figcaption").inner_text().endswith(".")
        return page.inner_text("body")

    return show


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (2000, 2)), columns=["depth", "speed"])
    table["site"] = rng.choice(["north", "south", "east"], len(table))
    table["day"] = pd.date_range("2020-01-01", periods=len(table))
    signal = np.sin(3 * table.depth) + table.speed**2 + (table.site == "south")
    return table.assign(load=signal + rng.normal(0, 0.2, len(table)))


def train(table, options=""):
    table.to_csv("t.csv", index=False)
    shardgp(f"train --data t.csv --out run --holdout 0.3 --inducing 40 --steps 100 {options}")


def test_a_good_regression_passes(report, rows):
    train(rows)
    text = report(EVALUATE)
    assert "The error bars hold" in text
    assert "too narrow" not in text
    assert "'depth' matters most" in text
    for title in ("Predicted against observed", "Standardised residuals", "Q–Q", "Calibration"):
        assert title in text
    assert "Training curve" in text
    assert "Slices through the fit" in text


def test_an_overconfident_model_is_flagged(report, rows):
    train(rows, "--likelihood gaussian(variance=0.003) --fix likelihood")
    assert "too narrow, so the model is overconfident" in report(EVALUATE)


def test_classes(report, rows):
    kinds = np.array(["low", "<b>middle</b>", "=1+1"])[np.digitize(rows.load, [0.3, 1.2])]
    train(rows.assign(load=kinds), "--likelihood softmax")
    text = report(EVALUATE)
    for part in ("Confusion matrix", "Calibration", "<b>middle</b>", "probabilities hold"):
        assert part in text


def test_several_targets_whose_names_stay_text(report, rows):
    script, image = "<script>alert(1)</script>", "<img src=x onerror=alert(1)>"
    table = rows.assign(cost=np.exp(2 * rows.load)).rename(columns={"load": script, "speed": image})
    train(table, "--target 5,6")
    text = report(EVALUATE)
    assert script in text
    assert "<img src=x" in text
    assert "Try --transform log" in text


def test_a_series(report):
    rng = np.random.default_rng(0)
    time = np.arange(8000) / 8000
    level = np.sin(2 * np.pi * 220 * time) * (2 + np.sin(40 * time)) + rng.normal(0, 0.1, 8000)
    level[2000:2100] = level[5000:5300] = np.nan
    pd.DataFrame({"time": time, "level": level}).to_csv("t.csv", index=False)
    shardgp("series fit --data t.csv --out run")
    text = report("series impute --model run --data t.csv --out full.csv --report report.html")
    for part in ("Spectrum", "Samples 2000 to 2099", "Samples 5000 to 5299"):
        assert part in text
