"""A site's own certificate authority, and the broker's certificate."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from bearingwatch.errors import BearingwatchError
from bearingwatch.whole_files import write_private

# Valid at any time that a clock may show. A Pi boots in the past, and an expiry would silence
# a whole plant on one day. The end is RFC 5280's date for "no expiry".
_VALID_FROM = datetime(1970, 1, 1, tzinfo=UTC)
_VALID_UNTIL = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
_PEM = serialization.Encoding.PEM


class Authority:
    """The authority whose key and certificate are in one file. It is made at first use."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            write_private(path, _new_authority())
        try:
            key = serialization.load_pem_private_key(path.read_bytes(), password=None)
            self._certificate = x509.load_pem_x509_certificate(path.read_bytes())
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise BearingwatchError(
                f"{path} is damaged: restore it from a backup, "
                "or delete it and enrol every agent again"
            )
        self._key = key

    @property
    def certificate_pem(self) -> str:
        """What clients trust."""
        return self._certificate.public_bytes(_PEM).decode()

    def issue(self, hosts: Sequence[str]) -> tuple[str, str]:
        """Return a new server certificate for these names and addresses, and its key, as PEM."""
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _draft(_name("bearingwatch broker"), key, is_authority=False)
            .issuer_name(self._certificate.subject)
            .add_extension(x509.SubjectAlternativeName(map(_host, hosts)), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(
                x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
                critical=False,
            )
            .sign(self._key, hashes.SHA256())
        )
        return certificate.public_bytes(_PEM).decode(), _key_pem(key)


def _new_authority() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(f"bearingwatch site {secrets.token_hex(4)}")
    certificate = _draft(name, key, is_authority=True).issuer_name(name).sign(key, hashes.SHA256())
    return _key_pem(key) + certificate.public_bytes(_PEM).decode()


def _draft(
    subject: x509.Name, key: ec.EllipticCurvePrivateKey, *, is_authority: bool
) -> x509.CertificateBuilder:
    usage = x509.KeyUsage(
        digital_signature=not is_authority,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    constraints = x509.BasicConstraints(ca=is_authority, path_length=0 if is_authority else None)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID_FROM)
        .not_valid_after(_VALID_UNTIL)
        .add_extension(constraints, critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _key_pem(key: ec.EllipticCurvePrivateKey) -> str:
    form = serialization.PrivateFormat.PKCS8
    return key.private_bytes(_PEM, form, serialization.NoEncryption()).decode()
