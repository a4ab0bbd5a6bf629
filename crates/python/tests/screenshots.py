"""Takes the pictures in docs/images."""

import io
import tempfile

import autex
from conftest import FIXTURES, ROOT, network
from PIL import Image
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
autex.extract(network("tomita4-gru")).save(IMAGES / "tomita4.svg")
autex.load(FIXTURES / "systems/palindromes.json").save(IMAGES / "procedures.svg")
with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    for file, (name, scheme, last) in SHOTS.items():
        page = browser.new_page(viewport={"width": 1180, "height": 620}, color_scheme=scheme)
        page.goto(report(name, folder))
        if name == "audit":
            page.locator(".finding").nth(2).click()
            page.evaluate("scrollTo(0, 0)")
        box = page.locator(last).first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1180, "height": box["y"] + box["height"] + 14}
        shot = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True))).convert("RGB")
        small = shot.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(IMAGES / f"{file}.png", optimize=True)
