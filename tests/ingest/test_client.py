"""Faults of TLS, from a server on loopback."""

import socketserver
import ssl
import threading
from contextlib import suppress
from datetime import datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from jp_enterprise_query.ingest.fetching.client import Client, FetchError


def self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now()
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path.write_bytes(
        key.private_bytes(pem, pkcs8, serialization.NoEncryption())
        + builder.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.parametrize(
    ("fault", "attempts", "reason"), [("dropped", 3, "broke off"), ("untrusted", 1, "certificate")]
)
def test_only_a_refused_certificate_is_blamed_and_not_tried_again(
    tmp_path, monkeypatch, fault, attempts, reason
):
    context, connections = self_signed(tmp_path / "server.pem"), []

    def answer(connection, *_):
        connections.append(connection)
        with suppress(OSError):
            if fault == "dropped":
                connection.recv(65536)
            else:
                context.wrap_socket(connection, server_side=True).close()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socketserver.TCPServer(("127.0.0.1", 0), answer) as server, Client(wait=0) as client:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(FetchError, match=reason):
            client.page(f"https://127.0.0.1:{server.server_address[1]}/")
        server.shutdown()
    assert len(connections) == attempts
