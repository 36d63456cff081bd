"""Small generated files, and short ways to read and write them."""

import io
import json
import zipfile
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from annotators.core.document import Document
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains import domain_named
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask, run_lengths
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox
from review.datasets.files import ReadRequest, reading, write_collection

FOREIGN = ("voc", "coco", "yolo", "labelme")
FORMATS = ("xml", *FOREIGN)

# From the upright picture to the pixels that a camera stores with this tag.
_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def encoded(image, encoding="PNG", **options):
    file = io.BytesIO()
    image.save(file, encoding, **options)
    return file.getvalue()


def picture(width=200, height=100, encoding="PNG", shade=200):
    return encoded(Image.new("L", (width, height), shade), encoding)


def stored(upright, orientation):
    return upright.transpose(_STORED[orientation]) if orientation > 1 else upright


def tagged(upright, orientation, encoding="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(stored(upright, orientation), encoding, exif=exif)


def patched(bounds=(8, 16, 40, 32), size=(96, 64)):
    """White, with a black patch."""
    image = Image.new("L", size, 255)
    image.paste(0, bounds)
    return image


def patch_in(image):
    return image.convert("L").point(lambda value: 255 * (value < 128)).getbbox()


def pages(*sizes):
    first, *others = (Image.new("L", size, 40 * number) for number, size in enumerate(sizes))
    return encoded(first, "TIFF", save_all=True, append_images=others)


def _bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=1, ensure_ascii=False)
    return content.encode() if isinstance(content, str) else content


def folder(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(_bytes(content))
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, _bytes(content))
    return path


def contents(path):
    if path.is_file():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    return {f.relative_to(path).as_posix(): f.read_bytes() for f in path.rglob("*") if f.is_file()}


def voc_object(label="door", edges=(21, 31, 80, 70), extra="", tag="object"):
    box = "".join(f"<{t}>{v}</{t}>" for t, v in zip(("xmin", "ymin", "xmax", "ymax"), edges, strict=True))
    return f"<{tag}><name>{label}</name><bndbox>{box}</bndbox>{extra}</{tag}>"


def voc_file(*objects, image="a.png", size=(200, 100)):
    """The first object is on line 3."""
    head = f"<filename>{image}</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return "\n".join(["<annotation>", head, *objects, "</annotation>\n"])


def coco_file(*annotations, image="a.png", size=(200, 100), label="door"):
    plain = {"image_id": 1, "category_id": 1, "bbox": [20, 30, 60, 40]}
    return {
        "images": [{"id": 1, "file_name": image, "width": size[0], "height": size[1]}],
        "categories": [{"id": 1, "name": label}],
        "annotations": [{"id": at + 1, **plain, **given} for at, given in enumerate(annotations)],
    }


def labelme_file(*shapes, image="a.png", size=(200, 100), **more):
    plain = {"label": "door", "shape_type": "rectangle", "points": [[20, 30], [80, 70]]}
    shapes = [{**plain, **given} for given in shapes]
    return {"shapes": shapes, "imagePath": image, "imageWidth": size[0], "imageHeight": size[1], **more}


def one_box_set(key, label="door", stem="a"):
    """The box (20, 30, 80, 70) on one image, as another tool would write it."""
    image = f"{stem}.png"
    return {
        "voc": {
            f"Annotations/{stem}.xml": voc_file(voc_object(label), image=image),
            f"JPEGImages/{image}": picture(),
        },
        "coco": {
            "annotations/instances.json": coco_file({}, image=image, label=label),
            f"images/{image}": picture(),
        },
        "yolo": {
            "data.yaml": f"names:\n  0: {label}\n",
            f"labels/{stem}.txt": "0 0.25 0.5 0.3 0.4\n",
            f"images/{image}": picture(),
        },
        "labelme": {f"{stem}.json": labelme_file({"label": label}, image=image), image: picture()},
    }[key]


def box(bounds=(20.0, 30.0, 80.0, 70.0), label="door", id="e1", **more):
    return Box(*bounds, id=id, label=label, **more)


def every_shape():
    pixels = np.tri(6, 8, 2, dtype=bool)
    rings = (((10.0, 10.0), (40.0, 12.5), (20.0, 45.0)), ((50.0, 50.0), (70.0, 50.0), (60.0, 80.0)))
    return (
        box(id="e1"),
        RotatedBox(100.0, 50.0, 40.0, 20.0, 30.0, id="e2", label="sign"),
        Polygon(rings, id="e3", label="rug"),
        Circle(150.0, 50.0, 12.0, id="e4", label="lamp"),
        Line(((5.0, 5.0), (25.0, 15.0), (45.0, 8.0)), id="e5", label="wire"),
        Dots(((7.0, 9.0), (17.0, 29.0)), id="e6", label="screw"),
        Mask(120.0, 70.0, 128.0, 76.0, 120, 70, 8, 6, run_lengths(pixels), id="e7", label="stain"),
    )


def sample(name="a.png", *elements, data=None, size=(200, 100), page=0, **more):
    data = data or picture(*size)
    document = more.pop("document", Document(elements, "" if elements else "nothing"))
    return Sample(name, *size, document, Source(lambda: data, page), **more)


@dataclass
class Read:
    key: str
    collection: Collection
    samples: dict
    images: dict
    report: Report

    @property
    def only(self):
        (found,) = self.samples.values()
        return found

    @property
    def elements(self):
        return self.only.document.elements

    @property
    def boxes(self):
        return [(element.label, element.bounds) for element in self.elements]

    @property
    def errors(self):
        return [str(finding) for finding in self.report.findings if finding.severity == "error"]

    @property
    def said(self):
        return "\n".join(map(str, self.report.findings))


def read(path, key=None, **options):
    """Every document that a reader gives has to be fit for storage."""
    report = Report()
    with reading(ReadRequest(path, key, None, ReadOptions(**options)), report) as (found, collection):
        listed = list(collection.samples)
        images = {sample.name: sample.source.load() for sample in listed if sample.source}
    for document in filter(None, (sample.document for sample in listed)):
        domain_named(collection.domain).codec.encode_checked(document)
    samples = {sample.name: sample for sample in listed}
    assert len(samples) == len(listed)
    return Read(found, replace(collection, samples=listed), samples, images, report)


def write(out, key, *samples, labels=(), **options):
    """Returns all that the writer said."""
    report = Report()
    collection = Collection("boxes", samples, LabelSet.named(labels), "plans")
    write_collection(collection, out, key, WriteOptions(**options), report)
    return "\n".join(map(str, report.findings))


def report_in(out):
    return json.loads(contents(out)["truthmark-report.json"])
