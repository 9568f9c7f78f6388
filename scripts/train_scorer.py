"""Rebuilds the HTML reader's weights: `python -m scripts.train_scorer [--pages DIRECTORY]`.

Needs the `train` dependency group. Run it after any change to what the scorer measures.
`CREDIT` in scorer_training/training.py names the sources of the labels, and goes into the file.
"""

import argparse
from pathlib import Path

import msgspec

from scripts.scorer_training.examples import make_examples
from scripts.scorer_training.linear import WordCounts
from scripts.scorer_training.training import train_weights
from searchrelay.extraction.html.scoring.scorer import WEIGHTS_FILE
from tests.support.labelled_pages import DEFAULT_DIRECTORY, load_pages, load_scorer


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the HTML reader's weights.")
    parser.add_argument("--pages", type=Path, default=DEFAULT_DIRECTORY, help="the labelled pages")
    directory = parser.parse_args().pages
    examples = make_examples(load_pages(directory), load_scorer(directory).words)
    weights = train_weights(examples, WordCounts(examples))
    size = WEIGHTS_FILE.write_bytes(msgspec.json.encode(weights, order="deterministic") + b"\n")
    print(f"Trained on {len(examples)} pages. Wrote {size:,} bytes to {WEIGHTS_FILE}.")


if __name__ == "__main__":
    main()
