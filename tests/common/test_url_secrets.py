import pytest

from searchrelay.common.url_secrets import contains_secret

RANDOM = "9fK2x7Qm4Zt1Vb8Lw3Rn6Yc5"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"


@pytest.mark.parametrize(
    "tail",
    [
        "f?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Signature=ab12",
        "f?sv=2024-11-04&sp=r&sig=ab%2B12",
        "f?OSSAccessKeyId=LTAI5t&Expires=1",
        "f?q-sign-algorithm=sha1&q-signature=ab12",
        "f?X-Goog-Signature=ab12",
        "f?Policy=ab&Key-Pair-Id=K2",
        "f?auth_key=1700000000-0-0-ab12",
        *(f"?{name}=abc" for name in ("token", "access_token", "apiKey", "API-KEY", "password")),
        *(f"?{name}={RANDOM}" for name in ("key", "code", "sign", "rlkey", "ticket", "auth")),
        "?key=0123456789abcdef0123456789abcdef",
        "?code=550e8400-e29b-41d4-a716-446655440000",
        "?user[token]=abc",
        "?%74oken=abc",
        "#access_token=abc",
        "#/route?id_token=abc",
        "a;jsessionid=ABC123",
        "?next=https%3A%2F%2Fb.example%2F%3Ftoken%3Dabc",
        f"view/{JWT}",
        f"?t={JWT}",
        f"reset-password/{RANDOM}",
        f"api/webhooks/123/{RANDOM}",
        "?x=ghp_" + "a1" * 18,
    ],
)
def test_credential_is_detected(tail):
    assert contains_secret(f"https://site.example/{tail}")


@pytest.mark.parametrize(
    "tail",
    [
        "watch?v=dQw4w9WgXcQ&list=PL590L5WQmH8fJ54F369BLDSqIwcs-TCfs",
        "commit/9fceb02d0ae598e95dc970b74767f19372d61af8",
        "docs/access_token#signature",
        "search?q=access_token+signature&keyword=password",
        "search?q=token%3Dabc",
        "?key=title&sort_key=created_at_descending&code=600519&sign=aries&auth=true&token=",
        "?code=ERR_CONNECTION_REFUSED&session=2024-spring-keynote-day-1",
        f"?pageToken={RANDOM}&utm_source=a&gclid={RANDOM}",
        "s?__biz=MzA3MDM3NjE5NQ==&mid=2650&idx=1&sn=0123456789abcdef0123456789abcdef",
        "help/reset-password/how-to-reset-it-in-2024",
        "react/hooks/useSyncExternalStore",
        "react/hooks/useIsomorphicLayoutEffect",
        "blog/task-management-for-distributed-engineering-teams",
        "sk-learn-pipelines-explained-in-depth-with-examples",
        "page#:~:text=token",
    ],
)
def test_ordinary_url_has_no_credential(tail):
    assert not contains_secret(f"https://site.example/{tail}")
