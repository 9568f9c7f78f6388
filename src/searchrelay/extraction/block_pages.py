"""Detects block pages by their text: challenges, consent pages and empty script shells."""

import re

from searchrelay.markdown.outline import remove_link_targets
from searchrelay.types.errors import BlockReason
from searchrelay.types.results import Page

# A block page is short. It also addresses the visitor, whereas an article only quotes it,
# so a phrase counts only at the start of a sentence.
_MAX_BLOCK_PAGE_CHARS = 8_000
_MAX_CHALLENGE_WORDS = 130
_MAX_SHELL_WORDS = 40
_MAX_CONSENT_WORDS = 500
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\u3400-\u9fff]+")
_SENTENCE_START = r"(?im)(?:^[#*_ \t]*|[.!?] +|[。！，：] *)"

# Few pages need these patterns, so they are compiled on first use.
_CHALLENGE_TITLE = (
    r"(?i)(?:just a moment|one moment, please|attention required! \| cloudflare|are you a robot"
    r"|robot check|robot or human|pardon our interruption|human verification|bot verification"
    r"|vercel security checkpoint|access to this page has been denied|client challenge|ddos-guard"
    r"|making sure you.re not a bot"
    r"|请稍候|(?:百度)?安全验证(?: - \w+)?|环境异常|验证码拦截)[.…!?]*"
)
_CHALLENGE = (
    _SENTENCE_START + r"(?:please )?(?:"
    r"(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|checking (?:your browser before|if the site connection is secure)"
    r"|enable javascript and cookies to continue|enable js and disable any ad ?blocker"
    r"|performing security verification|press (?:&|and) hold to confirm"
    r"|complete the (?:security check|captcha) (?:below )?to (?:access|continue)"
    r"|our systems have detected unusual traffic|sorry, you have been blocked"
    r"|sorry, we just need to make sure you.re not a robot|you.ve been blocked by network security"
    r"|request unsuccessful\. incapsula|you don.t have permission to access .{1,300} on this server"
    r"|当前环境异常|完成验证后即可继续访问|请完成(?:下方|下列|安全|人机)验证"
    r"|请(?:按住|拖动|(?:向右)?滑动)(?:下方)?滑块"
    r"|the requested url was rejected\. please consult"
    r"|系统[检监]测到您的?(?:网络|访问|请求)|您的访问(?:过于频繁|出现异常)|正在验证您是否是真人"
    r")"
)
_CONSENT_TITLE = (
    r"(?i)before you continue|bevor sie (?:zu|fortfahren)|avant d.accéder à|antes de ir a"
)
_SHELL = (
    _SENTENCE_START + r"(?:(?:you need to|you must|please) (?:enable|turn on) javascript"
    r"|javascript is (?:required|disabled|not available)|请(?:启用|开启) ?javascript"
    r"|this (?:site|page|app|application|website) requires javascript"
    r"|we.re sorry but .{1,80} doesn.t work properly without javascript)"
)


def detect_block_page_text(page: Page) -> BlockReason | None:
    """Why this text is not the page that was asked for, or None if it seems to be."""
    if (text := _get_short_text(page, _MAX_SHELL_WORDS)) and re.search(_SHELL, text):
        return BlockReason.SCRIPT_SHELL
    if (
        re.match(_CONSENT_TITLE, page.title)
        and "cookie" in (_get_short_text(page, _MAX_CONSENT_WORDS) or "").lower()
    ):
        return BlockReason.CONSENT
    return detect_challenge_text(page)


def detect_challenge_text(page: Page) -> BlockReason | None:
    """Like `detect_block_page_text`, for a page whose markup already rules out a shell."""
    text = _get_short_text(page, _MAX_CHALLENGE_WORDS)
    if text is not None and (
        re.fullmatch(_CHALLENGE_TITLE, page.title) or re.search(_CHALLENGE, text)
    ):
        return BlockReason.CHALLENGE
    return None


def _get_short_text(page: Page, max_words: int) -> str | None:
    if page.verbatim or len(page.content) > _MAX_BLOCK_PAGE_CHARS:
        return None
    text = remove_link_targets(page.content)
    _, word_count = _WORD.subn("", text, max_words + 1)
    return text if word_count <= max_words else None
