"""CPU time of attaching predictions, and of "Next" by least confidence, on SQLite: predictions.py [ITEMS]."""

import io
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PIL import Image

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, queue
from review.workflow.workspace import Workspace


def main(size: int) -> None:
    dice, image = random.Random(1), io.BytesIO()
    Image.new("L", (200, 100)).save(image, "PNG")

    def predicted(at: int, least: float) -> Sample:
        boxes = (
            Box(
                10.0 * n,
                5.0,
                10.0 * n + 8,
                50.0,
                id=str(n),
                label="door",
                confidence=dice.uniform(least, least + 0.5),
            )
            for n in range(5)
        )
        return Sample(f"page-{at}.jpg", 0, 0, Document(tuple(boxes)), None)

    with tempfile.TemporaryDirectory() as folder, Workspace.create(Path(folder, "w"), "lead") as workspace:
        lead = workspace.acting_as("lead")
        bare = [Sample(f"page-{at}.png", 200, 100, None, Source(image.getvalue)) for at in range(size)]
        import_collection(lead, ImportRequest("pages"), Collection("boxes", bare), Report())
        dataset = datasets.named(workspace, "pages")
        # The second round is the worst case: every superseded prediction comes first in the index.
        for model, least in (("first", 0.0), ("second", 0.5)):
            found, began = (
                Collection("boxes", [predicted(at, least) for at in range(size)]),
                time.process_time(),
            )
            import_collection(lead, ImportRequest("pages", model=model), found, Report())
            rate, times = size / (time.process_time() - began), []
            for _ in range(9):
                began = time.process_time()
                queue.next_for(lead, dataset.id, "draw", None, queue.LeastConfident())
                times.append(time.process_time() - began)
            print(f"{model} model: {rate:,.0f} items a second; Next takes {median(times) * 1000:.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
