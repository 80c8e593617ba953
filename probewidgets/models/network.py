"""HTTP clients that follow the user's proxy and certificate settings, or say why they cannot."""

import os
import ssl
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from probewidgets.errors import ModelError

if TYPE_CHECKING:
    import httpx2


def http_client(address: str, timeout: float) -> "httpx2.Client":
    """A client for one server. It follows no redirect, so data goes only where the user sent it."""
    import httpx2

    parts = urlsplit(address)
    try:
        return httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            follow_redirects=False,
            trust_env=not _is_this_machine(parts.hostname or ""),
            # Plain HTTP needs no certificates, so a wrong setting for them must not stop it.
            verify=_certificates()
            if parts.scheme == "https"
            else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )
    except ImportError:
        raise ModelError(
            "ALL_PROXY, HTTPS_PROXY or HTTP_PROXY names a SOCKS proxy, which needs one more "
            "package. Run `pip install socksio`, or unset the variable."
        ) from None
    except (ValueError, httpx2.InvalidURL):  # The address is not shown: it may hold a password.
        raise ModelError(
            "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or NO_PROXY cannot be used as it is set. A proxy's "
            "address starts with http:// or https://, or for SOCKS with socks5://."
        ) from None


def check_certificate_paths() -> None:
    """Raise `ModelError` for a setting that would otherwise end in a bare FileNotFoundError."""
    variable = "SSL_CERT_FILE" if os.environ.get("SSL_CERT_FILE") else "SSL_CERT_DIR"
    path = os.environ.get(variable, "")
    if path and not any(Path(part).exists() for part in path.split(os.pathsep)):
        raise ModelError(
            f"{variable} names {path}, which does not exist. Point it at your certificates, or "
            "unset it to use the system's."
        )


def _certificates() -> ssl.SSLContext:
    import httpx2

    check_certificate_paths()
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise ModelError(
            f"The certificates cannot be read ({error}). SSL_CERT_FILE must name a PEM file, or "
            "be unset."
        ) from None


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
