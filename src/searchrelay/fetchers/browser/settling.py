"""Decide when a rendered page has stopped changing."""

from msgspec import Struct

# Seconds for which the text must be unchanged, by what could still change it.
IDLE_QUIET_PERIOD = 0.1
ACTIVE_QUIET_PERIOD = 1.0
WAITING_QUIET_PERIOD = 5.0
# Seconds after which a page with text is read even if it keeps changing.
MAX_CHANGING_SECONDS = 6.0
# How many timers of 1 to 10 s are run early. A page that polls has an endless series of them.
MAX_EARLY_TIMERS = 8
# How many times scrolling may add text. A feed has no end.
MAX_SCROLL_LOADS = 10

_MIN_CONTENT_CHARS = 200
_MIN_GROWTH_CHARS = 20  # less is a clock or an animation
# The first scrolls overlap the quiet period, so that they do not delay an ordinary page.
_IMMEDIATE_SCROLLS = 3


class PageState(Struct, frozen=True):
    """What page.js reports. `is_busy`: a loading indicator is visible.

    A channel is a WebSocket or a worker; it is pending until its first message.
    `has_background_work`: the page has a channel, an animation frame callback or a short timer.
    `has_long_timer`: a timer of 1 to 10 s is pending.
    `has_slow_timer`: a timer of 10 to 60 s is pending.
    `scroll_trigger_count`: scroll listeners and elements watched by an IntersectionObserver.
    `poll_seconds`: how long the page's thread took to compute this state.
    """

    is_loaded: bool
    text_hash: int
    text_chars: int
    is_busy: bool
    has_background_work: bool
    has_long_timer: bool
    has_slow_timer: bool
    scroll_trigger_count: int
    has_pending_channel: bool
    failed_channel_count: int
    poll_seconds: float

    @property
    def is_short(self) -> bool:
        return self.text_chars < _MIN_CONTENT_CHARS

    @property
    def has_content(self) -> bool:
        return not self.is_short and not self.is_busy


def is_settled(state: PageState, quiet_seconds: float) -> bool:
    """`quiet_seconds` is the time without a change of text and without a pending request."""
    is_waiting = (
        state.has_pending_channel
        or state.is_busy
        or not state.text_chars
        or (state.is_short and state.has_background_work)
    )
    quiet_period = WAITING_QUIET_PERIOD if is_waiting else _get_quiet_period(state)
    return state.is_loaded and quiet_seconds >= quiet_period


def should_run_timer(state: PageState, quiet_seconds: float, timer_seconds: float) -> bool:
    """Whether only a long timer can still change the page. One was run `timer_seconds` ago."""
    return (
        state.has_long_timer
        and state.is_loaded
        and not state.has_pending_channel
        and quiet_seconds >= _get_quiet_period(state)
        and timer_seconds >= IDLE_QUIET_PERIOD
    )


def should_scroll(
    state: PageState, scrolled_state: PageState | None, scroll_count: int, quiet_seconds: float
) -> bool:
    """Whether the page has changed since `scrolled_state`, the last of `scroll_count` scrolls."""
    is_changed = not scrolled_state or (
        (state.text_hash, state.scroll_trigger_count)
        != (scrolled_state.text_hash, scrolled_state.scroll_trigger_count)
    )
    is_quiet = scroll_count < _IMMEDIATE_SCROLLS or quiet_seconds >= IDLE_QUIET_PERIOD
    return state.is_loaded and state.scroll_trigger_count > 0 and is_changed and is_quiet


def has_grown(state: PageState, earlier_state: PageState) -> bool:
    return state.text_chars - earlier_state.text_chars >= _MIN_GROWTH_CHARS


def is_endless(state: PageState, content_seconds: float, unchanged_seconds: float) -> bool:
    """Whether the page has content but never settles: it polls, or shows a clock or a feed.

    `content_seconds` counts from when the content appeared, so a slow start is not included.
    """
    is_live = unchanged_seconds < ACTIVE_QUIET_PERIOD and content_seconds >= MAX_CHANGING_SECONDS
    return state.has_content and (is_live or unchanged_seconds >= WAITING_QUIET_PERIOD)


def _get_quiet_period(state: PageState) -> float:
    return IDLE_QUIET_PERIOD + (ACTIVE_QUIET_PERIOD if state.has_background_work else 0)
