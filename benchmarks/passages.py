"""Answer recall and CPU time of passage selection, beside plain BM25 and web-search-plus-mcp.

uv run --with web-search-plus-mcp==5.1.2 python -m benchmarks.passages DATA_DIRECTORY
"""

import asyncio
import math
import re
import sys
import time
from collections import Counter
from itertools import cycle, pairwise
from pathlib import Path

from web_search_plus_mcp.span_extraction_v3 import select_spans

from benchmarks import passages_data as data
from searchrelay import Page

BUDGETS = (750, 1500, 3000, 6000, 12000)
REFERENCE_BUDGETS = (1500, 3000)
CHUNK_BYTES = 500
PAGE_BYTES = 100_000


def tokenize_text(text: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", text.lower())
    return words + re.findall(r"(?=([\u3400-\u9fff]{2}))", text)


def rank_with_bm25(question: data.Question) -> list[str]:
    """Okapi BM25 with k1 = 1.2 and b = 0.75, over sentences packed into chunks."""
    chunks = []
    for page in question.pages:
        chunks.append("")
        for sentence in re.split(r"(?<=[。！？\n])|(?<=[.!?] )", page.content):
            if len((chunks[-1] + sentence).encode()) > CHUNK_BYTES:
                chunks.append("")
            chunks[-1] += sentence
    counts = [Counter(tokenize_text(chunk)) for chunk in chunks]
    mean_length = max(sum(count.total() for count in counts) / len(counts), 1)
    norms = [1.2 * (0.25 + 0.75 * count.total() / mean_length) for count in counts]
    scores = [0.0] * len(chunks)
    for term in set(tokenize_text(question.query)):
        matches = [index for index, count in enumerate(counts) if term in count]
        idf = math.log(1 + (len(chunks) - len(matches) + 0.5) / (len(matches) + 0.5))
        for index in matches:
            scores[index] += idf * counts[index][term] / (counts[index][term] + norms[index])
    return [chunks[index] for index in sorted(range(len(chunks)), key=lambda i: -scores[i])]


def rank_with_peer(question: data.Question) -> list[str]:
    """All pages go in one call, so that the peer can also spend its budget on any of them."""
    text = "\n\n".join(page.content for page in question.pages)
    spans = select_spans(text, question.query, max_spans=40, max_span_chars=600)
    return [span["text"] for span in sorted(spans, key=lambda span: -span["score"])]


def join_chunks(chunks: list[str], max_bytes: int) -> str:
    return "\n".join(chunks).encode()[:max_bytes].decode(errors="ignore")


def format_bytes_needed(curve: list[float], recall: float) -> str:
    """Interpolate, on a log scale, the budget at which `curve` reaches `recall`."""
    for (low_bytes, low), (high_bytes, high) in pairwise(zip(BUDGETS, curve, strict=True)):
        if low < recall <= high:
            return f"{low_bytes * (high_bytes / low_bytes) ** ((recall - low) / (high - low)):,.0f}"
    return f"under {BUDGETS[0]:,}" if recall <= curve[0] else f"over {BUDGETS[-1]:,}"


def report_recall(questions: list[data.Question]) -> None:
    replies = {
        "searchrelay": [
            [data.select_with_searchrelay(each, budget) for each in questions] for budget in BUDGETS
        ]
    }
    for name, rank in (("plain BM25", rank_with_bm25), ("select_spans", rank_with_peer)):
        rankings = [rank(question) for question in questions]
        replies[name] = [[join_chunks(each, budget) for each in rankings] for budget in BUDGETS]
    recalls = {
        name: [data.compute_recall(questions, texts) for texts in by_budget]
        for name, by_budget in replies.items()
    }
    for group in ("search", "page"):
        print(f"\n{group}: recall at {BUDGETS} bytes; bytes to equal ours at {REFERENCE_BUDGETS}")
        targets = [recalls["searchrelay"][BUDGETS.index(each)][group] for each in REFERENCE_BUDGETS]
        for name, by_budget in recalls.items():
            curve = [recall[group] for recall in by_budget]
            needed = (format_bytes_needed(curve, target) for target in targets)
            print(f"{name:14}", *(f"{recall:.3f}" for recall in curve), "|", " | ".join(needed))


def build_large_question(questions: list[data.Question], page_bytes: int) -> data.Question:
    """Five pages of `page_bytes` each, from the texts of `questions`."""
    texts = cycle(dict.fromkeys(page.content for each in questions for page in each.pages))
    pages = []
    for _ in range(5):
        body = bytearray()
        while len(body) < page_bytes:
            body += f"{next(texts)}\n\n".encode()
        pages.append(Page(content=body[:page_bytes].decode(errors="ignore")))
    return data.Question("search-large", questions[0].query, pages, [])


def measure_cpu_ms(function, *arguments) -> float:
    durations = []
    for _ in range(5):
        started = time.process_time()
        function(*arguments)
        durations.append(time.process_time() - started)
    return 1000 * min(durations)


async def measure_loop_stall_ms(question: data.Question) -> float:
    """The most CPU time that ranking takes in its thread between two turns of the event loop."""
    task = asyncio.create_task(asyncio.to_thread(data.select_with_searchrelay, question, 4500))
    stall = 0.0
    while not task.done():
        started = time.process_time()
        await asyncio.sleep(0.001)
        stall = max(stall, time.process_time() - started)
    return 1000 * stall


def report_speed(questions: list[data.Question]) -> None:
    print("\nCPU ms for five pages of 100 kB: ours, BM25, select_spans | of 1 MB: ours, loop stall")
    for subset in sorted({each.subset for each in questions if each.group == "search"}):
        members = [each for each in questions if each.subset == subset]
        small, large = (build_large_question(members, scale * PAGE_BYTES) for scale in (1, 10))
        figures = (
            measure_cpu_ms(data.select_with_searchrelay, small, 4500),
            measure_cpu_ms(rank_with_bm25, small),
            measure_cpu_ms(rank_with_peer, small),
            measure_cpu_ms(data.select_with_searchrelay, large, 4500),
            asyncio.run(measure_loop_stall_ms(large)),
        )
        print(f"{subset:16}", *(f"{figure:7.1f}" for figure in figures))


if __name__ == "__main__":
    loaded = data.load_questions(Path(sys.argv[1]))
    report_recall(loaded)
    report_speed(loaded)
