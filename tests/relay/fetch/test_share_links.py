import random
import string

import pytest

from searchrelay.relay.fetch.share_links import contains_opaque_id, has_unlisted_host

BASE62 = string.ascii_letters + string.digits
BASE36 = string.ascii_lowercase + string.digits
HEXADECIMAL = "0123456789abcdef"


def measure_detection_rate(detect, template, alphabet, length):
    generator = random.Random(1)
    ids = ["".join(generator.choices(alphabet, k=length)) for _ in range(300)]
    return sum(detect(f"https://{template.format(id_)}") for id_ in ids) / len(ids)


@pytest.mark.parametrize("alphabet", [f"{BASE62}-_", BASE36, HEXADECIMAL])
@pytest.mark.parametrize(
    ("template", "length", "min_rate"),
    [
        ("Meeting-notes-{}", 22, 0.99),
        ("news/2026/05/{}.html", 22, 0.99),
        ("?{}=1", 22, 0.99),
        ("d/{}/edit", 15, 0.96),
        ("view?id={}", 12, 0.94),
        ("?{}", 12, 0.94),
        ("{}", 8, 0.8),
        ("s/{}/the-annual-sales-report", 6, 0.93),
        ("blog/the-next-big-release?preview={}", 6, 0.93),
    ],
)
def test_random_ids_are_detected(alphabet, template, length, min_rate):
    template = f"site.example/{template}"
    assert measure_detection_rate(contains_opaque_id, template, alphabet, length) >= min_rate


@pytest.mark.parametrize(
    "tail",
    [
        "rec/share/aB3.dE6fGh9.iJ2kLm5nO.p8qRs1tU",
        "c/67a1b2c3-1234-8001-abcd-0123456789ab",
        "t-aB3dE6fGh9",
        "watch?v=dQw4w9WgXcQ",
        "uploads/2026/05/aB3dE6fG.pdf",
        "share/brave-purple-otter",
        "s/482913",
        "s/qzkwhx",
    ],
)
def test_share_link_has_opaque_id(tail):
    assert contains_opaque_id(f"https://site.example/{tail}")


@pytest.mark.parametrize(
    "tail",
    [
        "2026/05/how-to-tune-postgresql-17-for-100k-writes-per-second",
        "owner/repository/commit/9fceb02d0ae598e95dc970b74767f19372d61af8",
        "owner/repository/blob/9fceb02d0ae598e95dc970b74767f19372d61af8/README.md",
        "doi/10.1016/j.jss.2021.111136s41586x020x2649x2",
        "api/AbstractSingletonProxyFactoryBean.html",
        "API/XMLHttpRequestEventTarget",
        "wiki/Donaudampfschifffahrtsgesellschaft",
        "wiki/%E6%BD%AE%E6%B1%90%E5%8F%91%E7%94%B5%E7%AB%99%E7%9A%84%E5%8E%86%E5%8F%B2",
        "zhengce/zhonghuarenmingongheguo/content_5723456.htm",
        "user/status/1790000000123456789",
        "search?q=python+asyncio+timeout+cancellation&page=2",
        "@writer/career-tips-for-python-3-sdk-c7cd15f4e06d",
        "questions/3959/recommended-iterations-when-using-pbkdf2-sha256/",
        "money/2016-05-25/doc-ifxsktkp9337164.shtml",
        "news?gclid=9fK2x7Qm4Zt1Vb8Lw3Rn6Yc5",
        "r/BuyItForLife/comments/1cq6hci/boots_that_last_decades/",
        "dp/B0D1XD1ZV3",
        "video/BV1GJ411x7h7",
        "rain/a/20240513A00GCM00",
        "owner/repository/commit/9fceb02",
        "en-US/docs/Web/API/Document/getElementById",
        "abs/2401.12345v2",
        "rfc/rfc9110",
        "vuln/detail/CVE-2021-44228",
        "patterns/sqlite3/",
        "usr/share/doc/index",
        "s/article/reset-a-router",
        "search?q=x86Sse4&source=hp7x2k",
    ],
)
def test_readable_url_has_no_opaque_id(tail):
    assert not contains_opaque_id(f"https://site.example/{tail}")


@pytest.mark.parametrize("alphabet", [BASE36, HEXADECIMAL])
@pytest.mark.parametrize("template", ["{}.site.example", "shop-{}-team.host.example.co.uk"])
@pytest.mark.parametrize(("length", "min_rate"), [(9, 0.85), (14, 0.97), (32, 0.99)])
def test_random_subdomains_are_detected(alphabet, template, length, min_rate):
    assert measure_detection_rate(has_unlisted_host, template, alphabet, length) >= min_rate


@pytest.mark.parametrize(
    "host",
    [
        "quiet-river-sample-orange.trycloudflare.com",
        "Demo.NGROK-FREE.app.:8443",
        "laptop.tail1234.ts.net",
        "deploy-preview-42--shop.netlify.app",
        "shop-git-redesign-team.vercel.app",
        "pr-42.shop.example",
    ],
)
def test_tunnel_or_preview_host_is_unlisted(host):
    assert has_unlisted_host(f"https://{host}/")


@pytest.mark.parametrize(
    "host",
    [
        *("docs.python.org", "www2.example.com", "k8s.example.io", "i18next.github.io"),
        *("s3.us-east-1.amazonaws.com", "shop.vercel.app", "ngrok.app", "charts.net"),
        *(
            "www.a1b2c3d4.com.cn",
            "xn--fiqs8s.xn--55qx5d.example",
            "93.184.216.34",
            "[2606:4700::1]",
        ),
    ],
)
def test_ordinary_host_is_not_unlisted(host):
    assert not has_unlisted_host(f"https://{host}/")
