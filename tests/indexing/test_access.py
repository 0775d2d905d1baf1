"""A real Elasticsearch with TLS, client certificates and users."""

import base64
import hashlib
import json
import ssl

import pytest
import trustme

from jurisner import JurisnerError, run, search
from jurisner.indexing import connection
from jurisner.sample import SAMPLE
from tests.helpers import RULINGS, cli
from tests.relay import relay_to

PASSWORD = "s3nha:çom@tudo"
PRIVILEGES = {"writer": ["manage", "write", "read"], "reader": ["view_index_metadata", "read"]}


def password_hash():
    salt = bytes(32)
    key = hashlib.pbkdf2_hmac("sha512", PASSWORD.encode(), salt, 10_000, 32)
    return f"{{PBKDF2}}10000${base64.b64encode(salt).decode()}${base64.b64encode(key).decode()}"


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    authority = trustme.CA()
    own, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.test")
    folder = tmp_path_factory.mktemp("tls")
    files = {
        "CA_FILE": authority.cert_pem,
        "CLIENT_CERT": client.cert_chain_pems[0],
        "CLIENT_KEY": client.private_key_pem,
    }
    for name, blob in files.items():
        blob.write_to_path(folder / name)
    return authority, own, {name: str(folder / name) for name in files}


@pytest.fixture(scope="module")
def secured(start_server, tls):
    authority, own, _ = tls
    roles = {
        role: {"indices": [{"names": ["rulings*"], "privileges": privileges}]}
        for role, privileges in PRIVILEGES.items()
    }
    port = start_server(
        "elasticsearch",
        settings={
            "xpack.security.enabled": True,
            "xpack.security.http.ssl": {
                "enabled": True,
                "key": "own.key",
                "certificate": "own.pem",
                "certificate_authorities": ["ca.pem"],
                "client_authentication": "required",
            },
        },
        config_files={
            "own.key": own.private_key_pem.bytes(),
            "own.pem": own.cert_chain_pems[0].bytes(),
            "ca.pem": authority.cert_pem.bytes(),
            "users": "".join(f"{user}:{password_hash()}\n" for user in roles).encode(),
            "users_roles": "".join(f"{user}:{user}\n" for user in roles).encode(),
            "roles.yml": "".join(f"{n}: {json.dumps(r)}\n" for n, r in roles.items()).encode(),
        },
    )
    return f"https://127.0.0.1:{port}"


@pytest.fixture
def sign_in(tls, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.01)

    def with_settings(**changes):
        for name, value in (tls[2] | {"USER": "writer", "PASSWORD": PASSWORD} | changes).items():
            monkeypatch.setenv(f"JURISNER_INDEX_{name}", value)

    return with_settings


def test_passwords_and_certificates(tmp_path, secured, sign_in):
    sign_in()
    url = f"{secured}/rulings"
    done = cli("run", SAMPLE, "--store", tmp_path, "--index", url)
    assert done.returncode == 0, done.stderr
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert PASSWORD[:5] not in done.stdout + done.stderr + written.decode("latin-1")

    sign_in(USER="reader")
    assert search("", index=url).total == len(RULINGS)
    with pytest.raises(JurisnerError, match="refused access"):
        run(SAMPLE, store=tmp_path)


def test_api_keys_and_certificates_reach_either_server(tmp_path, server, tls, sign_in):
    """Through a relay, since these builds cannot issue API keys and OpenSearch's has no TLS."""
    authority, own, _ = tls
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.configure_trust(context)
    own.configure_cert(context)
    sign_in(USER="", PASSWORD="", API_KEY="a2V5")
    with relay_to(server, tls=context) as relay:
        run(SAMPLE, store=tmp_path, index=relay.url)
        assert search("", store=tmp_path).total == len(RULINGS)
    assert relay.authorizations == {"ApiKey a2V5"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"PASSWORD": "wrong"}, "refused access"),
        ({"USER": "reader"}, "refused access"),
        ({"CA_FILE": ""}, "JURISNER_INDEX_CA_FILE"),
        ({"CLIENT_CERT": ""}, "JURISNER_INDEX_CLIENT_CERT"),
        ({"CA_FILE": "/missing"}, "certificate file is unusable"),
    ],
)
def test_access_is_checked_before_anything_is_tagged(tmp_path, secured, sign_in, changes, message):
    sign_in(**changes)
    with pytest.raises(JurisnerError, match=message):
        run(SAMPLE, store=tmp_path, index=f"{secured}/rulings-refused")
    assert not list(tmp_path.rglob("*.parquet"))
