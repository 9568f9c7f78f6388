import socket
from contextlib import suppress
from ipaddress import IPv4Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from searchrelay.common.hosts import canonicalize_host, is_public
from searchrelay.common.urls import (
    add_default_scheme,
    get_private_host_reason,
    is_loopback,
    normalize_url,
    parse_url,
    split_anchor,
    validate_host_rule,
)
from searchrelay.types.errors import RelayError


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" HTTPS://Site.Example:443\n", "https://site.example/"),
        ("http://site.example:?q=a b#第 一", "http://site.example/?q=a%20b#第 一"),
        ("http://例子.example/文?%41", "http://xn--fsqu00a.example/%E6%96%87?%41"),
        ("http://faß.example/", "http://xn--fa-hia.example/"),
        ("http://site.example\\@127.0.0.1/", "http://site.example/@127.0.0.1/"),
        ("http://site.example#@127.0.0.1/", "http://site.example/#@127.0.0.1/"),
        ("http://[FE80:0::1%25eth0]:81/", "http://[fe80::1]:81/"),
    ],
)
def test_urls_have_one_spelling(text, url):
    assert normalize_url(text) == url


@pytest.mark.parametrize(
    "text",
    [
        *("", "site.example", "ftp://site.example/", "javascript:alert(1)", "http://", "http:///a"),
        *("http://a b/", "http://a..b/", "http://a:0/", "http://a:65536/", "http://[::1/"),
        *("http://1.2.3.4.5/", "http://256.0.0.1/", "http://08.1/", "http://a.1/", "http://a%2fb/"),
        *("http://a/\r\nHost: b", "http://a/\ud83d", "http://a/" + "文" * 500, "http://a／b/"),
    ],
)
def test_what_is_not_a_url_is_invalid(text):
    with pytest.raises(RelayError) as caught:
        normalize_url(text)
    assert caught.value.kind == "invalid"


def test_a_login_is_blocked_and_not_repeated():
    with pytest.raises(RelayError) as caught:
        normalize_url("https://me:hunter2@site.example/")
    assert caught.value.kind == "blocked"
    assert "hunter2" not in caught.value.message


@given(st.lists(st.sampled_from([*"ab01.:/\\?#@[]%。① ß", "0x", "::", "%2e", ".com"]), max_size=8))
def test_the_host_that_is_checked_is_the_host_that_is_dialled(pieces):
    with suppress(RelayError):
        url = normalize_url("http://a" + "".join(pieces))
        target, dialled = parse_url(url), URL(url, encoded=True)
        assert normalize_url(url) == url
        assert (dialled.raw_host, dialled.port) == (target.host, target.port)


@given(st.ip_addresses(v=4), st.integers(0, 3), st.lists(st.sampled_from("dxo"), min_size=4))
def test_numeric_hosts_are_read_as_the_system_reads_them(address, dots, bases):
    numbers = [*address.packed[:dots], int.from_bytes(address.packed[dots:])]
    styles = {"d": "{:d}", "x": "0X{:x}", "o": "0{:o}"}
    host = ".".join(styles[base].format(n) for base, n in zip(bases, numbers, strict=False))
    assert canonicalize_host(host) == str(address) == socket.inet_ntoa(socket.inet_aton(host))


@pytest.mark.parametrize(
    "address",
    """0.1.2.3 10.0.0.1 100.100.0.1 127.9.9.9 169.254.0.7 172.31.255.255 192.0.0.8 192.168.1.1
    198.18.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:0:10.0.0.1 fc00::1
    fe80::1 fec0::1 ff02::1 64:ff9b:1::1 100::1 2001::1 2001:db8::1""".split(),  # noqa: SIM905
)
def test_special_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["1.1.1.1", "172.32.0.1", "100.128.0.1", "2606:4700::1"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4) | st.sampled_from([IPv4Address("127.0.0.1"), IPv4Address("1.1.1.1")]))
def test_an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself(address):
    sixtofour = ip_address(b"\x20\x02" + address.packed + bytes(10))
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", sixtofour):
        assert is_public(ip_address(wrapped)) == is_public(address)


def test_loopback():
    assert all(map(is_loopback, ["LocalHost", "127.1", "[::1]", "::1", "::ffff:127.0.0.1"]))
    assert not any(map(is_loopback, ["", "127.0.0.1.example", "localhost.example", "0.0.0.0"]))


@pytest.mark.parametrize("rule", ["", "*", "http://nas.lan/", "10.0.0.0/33", "a b", "*.10.0.0.1"])
def test_a_bad_allow_private_rule_is_refused(rule):
    with pytest.raises(ValueError, match="host or a network"):
        validate_host_rule(rule)


@pytest.mark.parametrize(
    "host",
    [
        "0x0a.1",
        "[fd00::1]",
        "wiki",
        "nas.local",
        "a.corp.example",
    ],
)
def test_private_hosts_are_private(host):
    assert get_private_host_reason(f"https://{host}/", [".corp.example"])


@pytest.mark.parametrize(
    "text",
    ["docs.example.com/x", "例子.example", "a.example:8443?q", "//a.example", "localhost:8443"],
)
def test_url_without_scheme_gets_https(text):
    assert add_default_scheme(text) == f"https://{text.removeprefix('//')}"


@pytest.mark.parametrize("text", ["localhost:3000/a", "127.0.0.1", "[::1]:8080", "a.example:80"])
def test_loopback_or_port_80_without_scheme_gets_http(text):
    assert add_default_scheme(text) == f"http://{text}"


@pytest.mark.parametrize(
    "text",
    [
        "words",
        "a.b c",
        "3.14",
        "Salaries.PDF#page=2",
        "mailto:me@a.example",
        "file:///a.txt",
        "http://a.example",
    ],
)
def test_other_text_gets_no_scheme(text):
    assert add_default_scheme(text) == text


@pytest.mark.parametrize(
    ("fragment", "route", "anchor"),
    [("#a", "", "a"), ("#/a?id=1", "#/a?id=1", ""), ("#!a#b", "#!a", "b")],
)
def test_hash_route_stays_in_page_url(fragment, route, anchor):
    assert split_anchor(f"https://a.example/{fragment}") == (f"https://a.example/{route}", anchor)
