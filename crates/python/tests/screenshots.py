"""Takes the pictures in docs/images."""

import tempfile

import autex
from conftest import FIXTURES, ROOT
from reports import chromium, report

IMAGES = ROOT / "docs/images"
#: For each file: the report, the colour scheme, and the element down to which it is shown.
SHOTS = {
    "report": ("dfa", "light", ".cards"),
    "report-audit": ("audit", "dark", ".explorer"),
    "report-grammar": ("spa", "light", ".cards"),
    "report-rules": ("rules", "light", ".explorer"),
}

IMAGES.mkdir(exist_ok=True)
autex.load(FIXTURES / "systems/palindromes.json").save(IMAGES / "procedures.svg")
with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    for file, (name, scheme, last) in SHOTS.items():
        page = browser.new_page(viewport={"width": 1180, "height": 620}, color_scheme=scheme)
        page.goto(report(name, folder))
        if name == "audit":
            page.locator(".finding").nth(2).click()
            page.evaluate("scrollTo(0, 0)")
        page.wait_for_selector(".cards")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")  # draws what is out of view
        box = page.locator(last).first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1180, "height": box["y"] + box["height"] + 14}
        page.screenshot(path=IMAGES / f"{file}.png", clip=clip, full_page=True)
