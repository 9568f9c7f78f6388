"""The HTML reader beside trafilatura, on labelled pages: `python -m benchmarks.reader`.

Needs the `train` dependency group. Each page is read with weights trained, both stages, without
its site. Exits with 1 if a target is missed.
"""

import argparse
import gc
import json
import operator
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from types import ModuleType

import trafilatura

from benchmarks.reader_code import find_code_blocks, measure_intact_share
from scripts.scorer_training.examples import make_examples
from scripts.scorer_training.linear import WordCounts
from scripts.scorer_training.training import train_weights
from searchrelay.extraction.html import read_html
from searchrelay.extraction.html.scoring.scorer import Scorer
from tests.support.labelled_pages import DEFAULT_DIRECTORY, LabelledPage, load_pages, load_scorer

FOLDS = 5
MAX_CPU_RATIO = 0.4
CPU = "median CPU per page, ms"
# Row, format, and the target if it has one.
ROWS = (
    ("F1", ".3f", operator.ge, 0.843),
    ("precision", ".3f", None, None),
    ("recall", ".3f", None, None),
    ("pages that lose over half their content", ".1%", operator.le, 0.02),
    ("F1 on articles", ".3f", operator.ge, 0.93),
    ("F1 on documentation", ".3f", operator.ge, 0.93),
    ("F1 on Chinese pages", ".3f", operator.ge, 0.86),
    ("F1 on forums", ".3f", None, None),
    ("code blocks intact", ".1%", operator.ge, 0.95),
    ("mean characters", ",.0f", operator.le, 12_500),
    (CPU, ".1f", operator.le, None),
    ("mean CPU per page, ms", ".1f", None, None),
)

Read = Callable[[LabelledPage], str]
Outputs = list[tuple[str, float]]  # for each page, Markdown and seconds of CPU


def make_cross_validated_reader(pages: list[LabelledPage], scorer: ModuleType) -> Read:
    """Our reader, which for each page has seen nothing of its site."""
    examples = make_examples(pages, scorer.words)
    counts = WordCounts(examples)
    scorers = [
        Scorer(
            train_weights(
                [seen for seen in examples if seen.source.get_fold(FOLDS) != fold], counts
            )
        )
        for fold in range(FOLDS)
    ]
    return lambda page: (
        read_html(page.html, page.record["url"], scorer=scorers[page.get_fold(FOLDS)]).page.content
    )


def read_with_trafilatura(page: LabelledPage) -> str:
    options = {"output_format": "markdown", "include_links": True, "include_tables": True}
    return trafilatura.extract(page.html, page.record["url"], favor_recall=True, **options) or ""


def run_readers(pages: list[LabelledPage], readers: list[Read]) -> list[Outputs]:
    """The readers take turns at each page, so that a busy machine slows them alike."""
    gc.collect()
    gc.freeze()  # or whoever sets off a collection pays for the whole data set
    outputs: list[Outputs] = [[] for _ in readers]
    for page in pages:
        for read, results in zip(readers, outputs, strict=True):
            start = time.process_time()
            results.append((read(page), time.process_time() - start))
    return outputs


def compute_metrics(pages: list[LabelledPage], outputs: Outputs, scorer: ModuleType) -> list[float]:
    """A value for each of `ROWS`."""
    read = [(page, markdown) for page, (markdown, _) in zip(pages, outputs, strict=True)]
    scores = [scorer.score_page(page.record, markdown) for page, markdown in read]
    overall = scorer.summarise(scores)
    groups = ("type:article", "type:documentation", "language:zh", "type:forum")
    intact = [
        measure_intact_share(expected, markdown, scorer)
        for page, markdown in read
        if page.record["type"] == "documentation" and (expected := find_code_blocks(page, scorer))
    ]
    milliseconds = [1000 * seconds for _, seconds in outputs]
    return [
        *(overall[name] for name in ("f1", "precision", "recall", "recall<0.5")),
        *(scorer.summarise([s for s in scores if group in s.groups])["f1"] for group in groups),
        fmean(intact),
        overall["chars"],
        median(milliseconds),
        fmean(milliseconds),
    ]


def print_table(baseline: list[float], actual: list[float]) -> bool:
    """Whether every target is met."""
    print(f"{'':<40}{'trafilatura':>12}{'searchrelay':>12}{'target':>10}")
    met = []
    for (name, style, meets, target), baseline_value, actual_value in zip(
        ROWS, baseline, actual, strict=True
    ):
        line = f"{name:<40}{baseline_value:>12{style}}{actual_value:>12{style}}"
        if meets:
            target = MAX_CPU_RATIO * baseline_value if name == CPU else target
            met.append(meets(actual_value, target))
            line += f"{target:>10{style}}  {'met' if met[-1] else 'MISSED'}"
        print(line)
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the HTML reader beside trafilatura.")
    parser.add_argument("--pages", type=Path, default=DEFAULT_DIRECTORY, help="the labelled pages")
    parser.add_argument("--output", type=Path, help="keep our Markdown here, as JSON Lines")
    arguments = parser.parse_args()
    pages, scorer = load_pages(arguments.pages), load_scorer(arguments.pages)
    sites = len({page.site for page in pages})
    print(f"{len(pages)} pages of {sites} sites, in {FOLDS} folds by site.")
    print(f"trafilatura {trafilatura.__version__} with favor_recall.", flush=True)
    baseline, actual = run_readers(
        pages, [read_with_trafilatura, make_cross_validated_reader(pages, scorer)]
    )
    if arguments.output:
        with arguments.output.open("w", encoding="utf-8") as output:
            for page, (markdown, _) in zip(pages, actual, strict=True):
                print(json.dumps({"id": page.record["id"], "markdown": markdown}), file=output)
    all_met = print_table(
        compute_metrics(pages, baseline, scorer), compute_metrics(pages, actual, scorer)
    )
    raise SystemExit(0 if all_met else 1)


if __name__ == "__main__":
    main()
