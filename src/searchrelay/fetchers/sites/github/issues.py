"""Issues and pull requests, with their comments and reviews."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct, field

from searchrelay.common.text import sanitize_text
from searchrelay.fetchers.markdown_source import sanitize_body
from searchrelay.fetchers.sites.documents import (
    build_thread_document,
    escape_field,
    format_date,
    format_link,
    format_list,
)
from searchrelay.fetchers.sites.github.repository import Repository, User
from searchrelay.markdown.escaping import format_code_block
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
lazy from searchrelay.extraction.posts import Post

_MAINTAINER_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")
# GitHub shows this many lines of the diff above a single-line review comment.
_CONTEXT_LINES = 4


class _Reactions(Struct):
    upvotes: int = field(name="+1", default=0)


class _Label(Struct):
    name: str


class _Comment(Struct, kw_only=True):
    """A comment, a review (`state`, `submitted_at`) or a review comment (`path`, `diff_hunk`)."""

    id: int = 0
    body: str | None = None
    user: User | None = None
    created_at: datetime | None = None
    submitted_at: datetime | None = None
    author_association: str = ""
    reactions: _Reactions | None = None
    state: str = ""
    path: str = ""
    diff_hunk: str = ""
    original_line: int | None = None
    original_start_line: int | None = None
    in_reply_to_id: int | None = None


class _Issue(_Comment, kw_only=True):
    """`comments` and `review_comments` are counts."""

    title: str
    state_reason: str | None = None
    labels: list[_Label] = []
    comments: int | None = None
    review_comments: int | None = None
    pull_request: dict[str, object] | None = None
    merged: bool = False
    draft: bool = False


class _ChangedFile(Struct):
    filename: str
    status: str = ""
    previous_filename: str | None = None
    patch: str | None = None


async def fetch_issue(repository: Repository, number: str) -> Document:
    issue = await repository.fetch_object(f"issues/{number}", _Issue)
    if issue.pull_request is not None:
        return await fetch_pull_request(repository, number)
    posts = [_convert_comment(issue, "Issue", "issue-")]
    posts += (post for _, post in await _fetch_comments(repository, issue, number))
    return _build_document(repository, issue, number, posts)


async def fetch_pull_request(repository: Repository, number: str) -> Document:
    pull_request = await repository.fetch_object(f"pulls/{number}", _Issue)
    timeline = await _fetch_comments(repository, pull_request, number)
    if pull_request.review_comments != 0:
        timeline += await _fetch_review_threads(repository, number)
    timeline += await _fetch_reviews(repository, number)
    timeline.sort(key=lambda item: item[0])
    posts = [_convert_comment(pull_request, "Pull request", "issue-")]
    posts += (post for _, post in timeline)
    files_link = format_link("Files changed", f"{repository.web_url}/pull/{number}/files")
    return _build_document(repository, pull_request, number, posts, files_link)


async def fetch_changed_files(repository: Repository, number: str) -> Document | None:
    files = await repository.fetch_list(f"pulls/{number}/files", list[_ChangedFile], "files")
    posts = [
        Post(
            label=" → ".join(filter(None, [file.previous_filename, file.filename]))
            + f" ({file.status})",
            body=_format_diff(file.patch) if file.patch else "No diff: binary, large or unchanged.",
        )
        for file in files
    ]
    title = f"Files changed in {repository.name}#{number}"
    document = build_thread_document(repository.page_url, title, posts, notices=repository.notices)
    return document if posts else None


async def _fetch_comments(
    repository: Repository, issue: _Issue, number: str
) -> list[tuple[str, Post]]:
    if issue.comments == 0:
        return []
    comments = await repository.fetch_list(f"issues/{number}/comments", list[_Comment], "comments")
    return [
        (_get_sort_key(comment), _convert_comment(comment, "Comment", "issuecomment-"))
        for comment in comments
    ]


async def _fetch_reviews(repository: Repository, number: str) -> list[tuple[str, Post]]:
    try:
        reviews = await repository.fetch_list(f"pulls/{number}/reviews", list[_Comment], "reviews")
    except RelayError:
        # This is the last request, and the HTML page would lack more than the review summaries.
        repository.notices.append("The review summaries and approvals could not be read.")
        return []
    return [
        (
            _get_sort_key(review),
            _convert_comment(
                review, f"Review: {_format_state(review.state)}", "pullrequestreview-"
            ),
        )
        for review in reviews
        if review.body or review.state != "COMMENTED"
    ]


async def _fetch_review_threads(repository: Repository, number: str) -> list[tuple[str, Post]]:
    path = f"pulls/{number}/comments"
    threads: dict[object, list[_Comment]] = defaultdict(list)
    for comment in await repository.fetch_list(path, list[_Comment], "review comments"):
        threads[comment.in_reply_to_id or comment.id or object()].append(comment)
    timeline = []
    for first, *replies in threads.values():
        location = f"{first.path}:{first.original_line}" if first.original_line else first.path
        end_line = first.original_line or 0
        line_count = end_line - (first.original_start_line or end_line) + 1
        context = "\n".join(first.diff_hunk.split("\n")[-max(line_count, _CONTEXT_LINES) :])
        post = _convert_comment(
            first,
            f"Review comment on {location}",
            "discussion_r",
            quoted_diff=context,
            replies=tuple(_convert_comment(reply, "", "discussion_r") for reply in replies),
        )
        timeline.append((_get_sort_key(first), post))
    return timeline


def _build_document(
    repository: Repository, issue: _Issue, number: str, posts: list[Post], link: str = ""
) -> Document:
    state = "merged" if issue.merged else issue.state
    if qualifier := "draft" if issue.draft else issue.state_reason:
        state += f" ({_format_state(qualifier)})"
    details = [
        escape_field(f"{repository.name}#{number}"),
        format_list("State", [state]),
        format_list("Labels", [label.name for label in issue.labels]),
        link,
    ]
    return build_thread_document(
        repository.page_url,
        issue.title,
        posts,
        details=details,
        created_at=issue.created_at,
        notices=repository.notices,
    )


def _convert_comment(
    comment: _Comment,
    label: str,
    anchor_prefix: str,
    *,
    quoted_diff: str = "",
    replies: tuple[Post, ...] = (),
) -> Post:
    author = comment.user.login if comment.user else "ghost"
    if comment.author_association in _MAINTAINER_ROLES:
        author += f" ({comment.author_association.lower()})"
    body = sanitize_body(comment.body)
    return Post(
        body=f"{_format_diff(quoted_diff)}\n\n{body}" if quoted_diff else body,
        label=label,
        author=author,
        date=format_date(comment.created_at or comment.submitted_at),
        score=(comment.reactions.upvotes or None) if comment.reactions else None,
        replies=replies,
        anchors={f"{anchor_prefix}{comment.id}": 0},
    )


def _get_sort_key(comment: _Comment) -> str:
    """All of GitHub's timestamps are in UTC, so they sort as text."""
    return str(comment.created_at or comment.submitted_at)


def _format_state(state: str) -> str:
    return state.lower().replace("_", " ")


def _format_diff(diff: str) -> str:
    return format_code_block(sanitize_text(diff), "diff")
