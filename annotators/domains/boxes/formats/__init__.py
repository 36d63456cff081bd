"""The formats of other tools that hold boxes."""

from annotators.core.formats import Format
from annotators.domains.boxes.formats import (
    alto_reader,
    coco_reader,
    coco_writer,
    hocr,
    icdar_reader,
    labelme,
    page_reader,
    text_files,
    voc,
    words_reader,
    yolo_reader,
    yolo_writer,
)

FORMATS: tuple[Format, ...] = (
    Format(
        "voc",
        "Pascal VOC",
        "Upright boxes in whole pixels, with parts and attributes; no polygons, angles or text.",
        voc.detect,
        voc.read,
        voc.write,
    ),
    Format(
        "coco",
        "COCO",
        "Boxes, polygons and masks in one JSON file; angles, text and attributes go in extra keys.",
        coco_reader.detect,
        coco_reader.read,
        coco_writer.write,
    ),
    Format(
        "yolo",
        "YOLO",
        "Ready to train on, as boxes, polygons or rotated boxes; no text or attributes.",
        yolo_reader.detect,
        yolo_reader.read,
        yolo_writer.write,
        write_options=("split", "yolo_task"),
    ),
    Format(
        "labelme",
        "labelme",
        "Every shape, with text, flags and groups, beside each image; no nesting or label order.",
        labelme.detect,
        labelme.read,
        labelme.write,
    ),
    Format(
        "page",
        "PAGE XML",
        "Regions, lines, words and glyphs with text, baselines and reading order, in whole pixels.",
        page_reader.detect,
        page_reader.read,
    ),
    Format(
        "alto",
        "ALTO",
        "Blocks, lines and words with text and baselines; a line's text is that of its words.",
        alto_reader.detect,
        alto_reader.read,
    ),
    Format("hocr", "hOCR", "What Tesseract and other engines found on a page.", hocr.detect, hocr.read),
    Format(
        "icdar",
        "ICDAR Robust Reading",
        "Four corners and the text of each word, or of another level; no labels, nesting or attributes.",
        text_files.is_icdar,
        icdar_reader.read,
    ),
    Format(
        "words",
        "Word and line crops",
        "An image of each word or line with its text, to train a recogniser on; no places or labels.",
        words_reader.detect,
        words_reader.read,
    ),
)
