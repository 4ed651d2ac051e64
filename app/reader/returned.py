"""Turning an OCR agent's result into a reading, by the server's own survey of the file."""

from pathlib import Path

from app.reader import second_look, stored_ocr
from app.reader.pool import ReaderPool
from app.reader.reading import Order, Reading, join_up, page_from, run_step, survey_file
from app.reader.results import UnreadableError
from app.reader.turning import Turn, shown_size


def read_result(
    pool: ReaderPool, order: Order, bundle: Path, asked: list[int], *, thorough: bool
) -> Reading:
    """Leaves the derived files in the work folder. Raises UnreadableError if it does not fit."""
    survey = survey_file(pool, order)
    pool.run(
        "open_result", (order.priority, -1), bundle=bundle, indexes=asked, workdir=order.workdir
    )
    pages, returned = [], set(asked)
    for index, page in enumerate(survey.pages):
        file, scan = stored_ocr.scratch_file(order.workdir, index), None
        if page.needs_ocr and index in order.known:
            scan = stored_ocr.unpack(order.known[index])
        if index in returned:
            new = stored_ocr.unpack(file.read_bytes())
            scan = second_look.better(scan, new) if thorough and scan else new
        if page.needs_ocr and scan is None:
            raise UnreadableError(f"Page {index + 1} has not been read.")
        pages.append(read := page_from(order, page, scan))
        if read.ocr:
            file.write_bytes(read.ocr)
    sizes = [shown_size(p.width, p.height, (p.turn or Turn()).rotation) for p in pages]
    run_step(pool, order, "vet_derived", -1, sizes=sizes, workdir=order.workdir)
    return join_up(survey, pages)
