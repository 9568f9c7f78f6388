"""Latency by percentile as an SVG picture, one panel per workload."""

import math

WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 420, 290, 45, 55, 20, 45
MAX_SECONDS = 14
NINES = 2.5
STRATEGIES = (("fallback, no memory", "#c2571a"), ("hedge (default)", "#1f6feb"))


def render_latency_plot(curves):
    """`curves` maps a workload's name to its latencies under each of the two strategies."""
    panels = "\n".join(
        f'<g transform="translate({WIDTH * position})">{_render_panel(name, pair)}</g>'
        for position, (name, pair) in enumerate(curves.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH * len(curves)} {HEIGHT}" '
        'font-family="sans-serif" font-size="12" fill="#333">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
        f"{_render_text(LEFT, 20, 'Latency by percentile, simulated', size=14)}\n"
        f"{panels}\n</svg>\n"
    )


def _render_panel(name, pair):
    parts = [_render_text(LEFT, TOP - 10, name, size=13)]
    for seconds in range(0, MAX_SECONDS + 1, 2):
        y = _scale_y(seconds)
        parts.append(f'<path d="M{LEFT} {y}H{WIDTH - RIGHT}" stroke="#e4e4e4"/>')
        parts.append(_render_text(LEFT - 6, y + 4, f"{seconds} s", anchor="end"))
    for percent in (50, 80, 90, 95, 98, 99):
        x = _scale_x(-math.log10(1 - percent / 100))
        parts.append(_render_text(x, HEIGHT - BOTTOM + 18, f"p{percent}", anchor="middle"))
    for row, ((label, colour), latencies) in enumerate(zip(STRATEGIES, pair, strict=True)):
        ordered = sorted(latencies)
        points = " ".join(
            f"{_scale_x(nines)},{_scale_y(ordered[int(len(ordered) * (1 - 10**-nines))])}"
            for nines in (NINES * step / 100 for step in range(101))
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(_render_text(LEFT + 6, TOP + 18 + 16 * row, label, colour=colour))
    return "\n".join(parts)


def _scale_x(nines):
    return round(LEFT + (WIDTH - LEFT - RIGHT) * nines / NINES, 1)


def _scale_y(seconds):
    return round(HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * min(seconds / MAX_SECONDS, 1), 1)


def _render_text(x, y, words, *, anchor="start", size=12, colour="#333"):
    style = f'text-anchor="{anchor}" font-size="{size}" fill="{colour}"'
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'
