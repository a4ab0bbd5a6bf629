"""How soon each HTML report shows its first picture, in headless Chromium.

The files take turns, each in a fresh page. Needs `pip install playwright`, and `chromium`.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

# A report has no content before its script has drawn the picture, so the first paint shows it.
PAINTED = """new Promise((done) => new PerformanceObserver((list) => {
    for (const it of list.getEntriesByName("first-contentful-paint")) done(it.startTime);
}).observe({ type: "paint", buffered: true }))"""
FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    times: dict[Path, list[float]] = {report: [] for report in arguments.reports}
    elements = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for report in arguments.reports * arguments.runs:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(report.absolute().as_uri())
            times[report].append(page.evaluate(PAINTED))
            elements[report] = page.evaluate("document.querySelectorAll('*').length")
            page.close()
    print("report", "median ms", "least ms", "elements", sep="\t")
    for report, own in times.items():
        print(report, f"{median(own):.0f}", f"{min(own):.0f}", elements[report], sep="\t")


if __name__ == "__main__":
    main()
