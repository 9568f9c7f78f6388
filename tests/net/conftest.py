import ssl

import pytest
import trustme

from searchrelay.net import HttpClient
from searchrelay.types.config import NetworkSettings
from tests.net.helpers import MockResolver
from tests.support.fetch_fixtures import start_server

__all__ = ["start_server"]


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def ca_file(authority, tmp_path_factory):
    path = tmp_path_factory.mktemp("ca") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return str(path)


@pytest.fixture(scope="session")
def tls(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "api.example", "site.example").configure_cert(context)
    return context


@pytest.fixture
def mock_dns():
    mock_dns = MockResolver()
    yield mock_dns
    mock_dns.release.set()


@pytest.fixture
async def make_client(start_server, mock_dns, ca_file):
    """A client that trusts the test CA and uses only the mock resolver and `resolvers`."""
    clients = []

    def create_client(*, proxy=None, ca_file=ca_file, resolvers=(), dns_fallback=True, **options):
        settings = NetworkSettings(
            proxy=proxy, ca_file=ca_file, dns_resolvers=tuple(resolvers), dns_fallback=dns_fallback
        )
        clients.append(HttpClient(settings, resolve=mock_dns, **options))
        return clients[-1]

    yield create_client
    for client in clients:
        await client.aclose()


@pytest.fixture
def client(make_client):
    return make_client()
