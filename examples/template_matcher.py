"""Recognises an isolated symbol by comparing it with each model at every angle. Needs numpy and Pillow.

    python template_matcher.py [--models FOLDER] INPUT OUTPUT

INPUT is an image, or a NAME.test for all the images of that test. OUTPUT becomes a GREC result file.
The models are the raster images in FOLDER, or else in $TRUTHMARK_MODELS, or else those of INPUT's test.
"""

import argparse
import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

SIDE, RINGS, RAYS = 128, 24, 120
SUFFIXES = {".png", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg"}


class Answer(NamedTuple):
    label: str
    # Degrees clockwise from the model.
    orientation: float
    # The correlation with the model, at most 1.
    confidence: float


def signature(data: bytes) -> NDArray[np.complex128]:
    """The ink on rings around its centre, as spectra: turning the symbol only shifts their phases."""
    image = Image.open(io.BytesIO(data)).convert("L")
    zoom = SIDE / max(image.size)
    small = image.resize([max(round(side * zoom), 1) for side in image.size], Image.Resampling.BILINEAR)
    # A model may be cropped to its ink, and needs a margin to be blurred as other images are.
    small = ImageOps.expand(small, 4, round(np.percentile(np.asarray(small), 70)))
    grey = np.asarray(small.filter(ImageFilter.GaussianBlur(1)), dtype=float)
    # What is hardly darker than the paper is noise, and a thin line counts as much as a thick one.
    ink = np.maximum(np.percentile(grey, 70) - grey, 0)
    ink = np.clip(ink - 0.25 * ink.max(), 0, 0.2 * ink.max()) + 1e-9
    y, x = np.indices(ink.shape) + 0.5
    middle_x, middle_y = np.average(x, weights=ink), np.average(y, weights=ink)
    radius = np.sqrt(np.average((x - middle_x) ** 2 + (y - middle_y) ** 2, weights=ink))
    reach = 2.4 * radius
    box = (middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
    centred = Image.fromarray((np.sqrt(ink / ink.max()) * 255).astype(np.uint8)).transform(
        (SIDE, SIDE), Image.Transform.EXTENT, box, Image.Resampling.BILINEAR
    )
    blurred = np.asarray(centred.filter(ImageFilter.GaussianBlur(1.5)), dtype=float)
    rings = (np.arange(RINGS)[:, None] + 0.5) / RINGS * SIDE / 2
    points = rings * np.exp(2j * np.pi * np.arange(RAYS) / RAYS) + SIDE / 2 * (1 + 1j)
    polar = blurred[points.imag.astype(int), points.real.astype(int)]
    # Outer rings stand for more of the image.
    polar = (polar - np.average(polar.mean(axis=1), weights=rings[:, 0])) * np.sqrt(rings)
    return np.fft.rfft(polar / (np.linalg.norm(polar) or 1))


class Matcher:
    def __init__(self, models: Mapping[str, bytes]) -> None:
        """`models` has an image file's content for each label."""
        if not models:
            raise ValueError("There are no raster models.")
        self.labels = list(models)
        self.templates = np.array([signature(data) for data in models.values()]).conj()

    @classmethod
    def from_folder(cls, folder: Path | str) -> "Matcher":
        files = sorted(file for file in Path(folder).iterdir() if file.suffix.lower() in SUFFIXES)
        return cls({file.stem: file.read_bytes() for file in files})

    def recognise(self, image: bytes) -> Answer:
        fits = np.fft.irfft((self.templates * signature(image)).sum(axis=1), RAYS)
        model, ray = divmod(int(fits.argmax()), RAYS)
        return Answer(self.labels[model], ray * 360 / RAYS, round(max(float(fits.max()), 0), 4))


def result_xml(test: str, answers: Mapping[str, Answer]) -> bytes:
    root = ElementTree.Element("testresult")
    ElementTree.SubElement(root, "testname").text = test
    ElementTree.SubElement(root, "participant").text = "template-matcher"
    for image, answer in answers.items():
        result = ElementTree.SubElement(root, "imageresult")
        ElementTree.SubElement(result, "imagename").text = image
        symbol = ElementTree.SubElement(result, "symbol")
        values = (f"{answer.label}.vec", answer.orientation, answer.confidence)
        for tag, value in zip(("symbolname", "orientation", "confidencerate"), values, strict=True):
            ElementTree.SubElement(symbol, tag).text = str(value)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def sections(test: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    current: list[str] = []
    for line in filter(None, map(str.strip, test.read_text(encoding="utf-8-sig").splitlines())):
        if line.startswith("[") and line.endswith("]"):
            current = found.setdefault(line[1:-1].lower(), [])
        else:
            current.append(line)
    return found


def run(given: Path, output: Path, models: Path | None) -> None:
    whole = given.suffix.lower() == ".test"
    test = given if whole else Path(f"{given.resolve().parent}.test")
    listed = sections(test) if whole or test.is_file() else {}
    if not (models or listed):
        raise ValueError("Name the folder of the models with --models.")
    matcher = Matcher.from_folder(models or test.parent / listed["modelspath"][0])
    images = [test.parent / listed["imagespath"][0] / name for name in listed["images"]] if whole else [given]
    answers = {image.name: matcher.recognise(image.read_bytes()) for image in images}
    output.write_bytes(result_xml(listed.get("testname", [given.stem])[0], answers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--models", type=Path, default=os.environ.get("TRUTHMARK_MODELS") or None)
    arguments = parser.parse_args()
    try:
        run(arguments.input, arguments.output, arguments.models)
    except LookupError as error:
        sys.exit(f"error: {arguments.input}: A section of the test is missing or empty ({error}).")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {arguments.input}: {error}")
