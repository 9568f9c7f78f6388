"""Accuracy, CPU time and memory of document conversion.

python -m benchmarks.documents accuracy FILES OUTPUT [--peer liteparse]
python -m benchmarks.documents scale

`accuracy` writes NAME.md to OUTPUT for each file in FILES, for a data set's own scorer.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

lazy import liteparse

from searchrelay import extract
from searchrelay.extraction.workers.memory import get_peak_memory
from tests.extraction.formats.office_files import make_odf, make_xlsx
from tests.extraction.formats.pdfs import make_pdf

PDF_PAGE = "A line of ordinary length in a report, with a few more words in it.\n" * 40
COLUMN_COUNT = 10


def convert_with_searchrelay(body):
    page = extract(body)
    return page.content, len(page.anchors) or 1


def convert_with_liteparse(body):
    parser = liteparse.LiteParse(ocr_enabled=False, quiet=True, output_format="markdown")
    result = parser.parse(body)
    return result.text, len(result.pages)


def write_conversions(input_directory, output_directory, convert):
    paths = sorted(input_directory.iterdir())
    output_directory.mkdir(parents=True, exist_ok=True)
    convert(paths[0].read_bytes())  # imports are not timed
    cpu_seconds = total_page_count = 0
    for path in paths:
        body, start_time = path.read_bytes(), time.process_time()
        markdown, page_count = convert(body)
        cpu_seconds += time.process_time() - start_time
        total_page_count += page_count
        (output_directory / f"{path.stem}.md").write_text(markdown, encoding="utf-8")
    print(f"{total_page_count} pages, {1000 * cpu_seconds / total_page_count:.1f} ms of CPU each")


def make_sheets(cell_count):
    """Return an xlsx and an ods file with the same distinct numbers."""
    rows = [range(start, start + COLUMN_COUNT) for start in range(0, cell_count, COLUMN_COUNT)]

    def format_rows(row_tag, cell):
        return "".join(f"<{row_tag}>{''.join(map(cell.format, row))}</{row_tag}>" for row in rows)

    ods_rows = format_rows(
        "table:table-row", "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    )
    return {
        "xlsx": make_xlsx({"S": format_rows("row", "<c><v>{}</v></c>")}),
        "ods": make_odf("spreadsheet", f'<table:table table:name="S">{ods_rows}</table:table>'),
    }


def measure_conversion(body):
    start_time = time.process_time()
    extract(body)
    return time.process_time() - start_time, get_peak_memory()


def print_scaling():
    cases = {f"PDF, {count:,} pages": make_pdf(PDF_PAGE, copies=count) for count in (300, 3_000)}
    for count in (50_000, 500_000):
        cases |= {f"{name}, {count:,} cells": body for name, body in make_sheets(count).items()}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as executor:
        results = executor.map(measure_conversion, cases.values())
        for name, (cpu_seconds, peak_bytes) in zip(cases, results, strict=True):
            print(f"{name}: {cpu_seconds:.2f} s of CPU, {peak_bytes / 1e6:.0f} MB")


def run_benchmark():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    accuracy = commands.add_parser("accuracy")
    accuracy.add_argument("input_directory", type=Path)
    accuracy.add_argument("output_directory", type=Path)
    accuracy.add_argument("--peer", choices=["liteparse"])
    commands.add_parser("scale")
    arguments = parser.parse_args()
    if arguments.command == "scale":
        print_scaling()
    else:
        convert = convert_with_liteparse if arguments.peer else convert_with_searchrelay
        write_conversions(arguments.input_directory, arguments.output_directory, convert)


if __name__ == "__main__":
    run_benchmark()
