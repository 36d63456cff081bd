"""The largest input that is accepted. docs/limits.md lists the same figures."""

from typing import Final

MAX_PIXELS: Final = 500_000_000
MAX_PAGES: Final = 10_000
# SQLite and PostgreSQL both stop at about 1 GB for one value.
MAX_FILE_BYTES: Final = 900_000_000
MAX_ARCHIVE_BYTES: Final = 500_000_000_000
# How many times a larger file of a zip may grow in unpacking, unless it is an image.
MAX_PACKING: Final = 200
PACKED_FREELY_BYTES: Final = 10_000_000
# Parsing takes many times a file's size in memory, so these are counted first.
MAX_LINES: Final = 10_000_000
MAX_LINE_LENGTH: Final = 10_000_000
MAX_TAGS_AND_ATTRIBUTES: Final = 20_000_000
# Of one XML tag.
MAX_ATTRIBUTES: Final = 1_000
MAX_JSON_LISTS: Final = 20_000_000
MAX_JSON_VALUES: Final = 150_000_000
MAX_FILES: Final = 5_000_000
MAX_NESTING: Final = 64
MAX_ELEMENTS: Final = 200_000
MAX_LABELS: Final = 50_000
# Of one label.
MAX_PICTURE_BYTES: Final = 100_000
MAX_PICTURE_SIDE: Final = 256
MAX_TAGS: Final = 100
MAX_COORDINATE: Final = 1e9
MAX_INK_BYTES: Final = 50_000_000
MAX_STROKES: Final = 50_000
# CROHME's MathML nests one level deeper for every symbol of a row.
MAX_INK_NESTING: Final = 1_000
# Of one SVG or VEC drawing. Parts are counted as often as they are drawn.
MAX_DRAWING_BYTES: Final = 100_000_000
MAX_DRAWING_PARTS: Final = 500_000
MAX_DRAWING_NESTING: Final = 200
# A larger drawing is scaled down. The pictures embedded in one may have as many pixels in all.
MAX_DRAWING_PIXELS: Final = 200_000_000
MAX_DRAWING_SIDE: Final = 32_000
MAX_DRAWING_SECONDS: Final = 30
# For the pages of a PDF.
MIN_DPI: Final = 10
DEFAULT_DPI: Final = 300
MAX_DPI: Final = 2_400
