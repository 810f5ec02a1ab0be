"""Where calls go and with which key, from the settings and the caller's environment alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from titled.protocol.errors import RequestFailed
from titled.protocol.settings import ModelSettings
from titled.providers.model.endpoints import ENDPOINTS, GENERIC, Endpoint
from titled.text.masking import MASK, mask


@dataclass(frozen=True)
class Target:
    """Callers with equal targets share connections, pauses and what was learned."""

    base_url: str
    query: str
    preset: str
    key_env: str | None
    key: str = field(repr=False)
    proxy: str | None = field(repr=False)
    ca_file: str | None
    ca_folder: str | None

    @property
    def address(self) -> str:
        return urlsplit(self.base_url).netloc

    def headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        name = ENDPOINTS[self.preset].key_header
        return {name: f"Bearer {self.key}" if name == "Authorization" else self.key}

    def require_key(self) -> None:
        """Refuse to send a prompt that is bound to be turned away."""
        if self.key_env and not self.key:
            # What is not spelt like a variable may be the key itself, pasted in the wrong place.
            name = self.key_env if self.key_env.isupper() else "that model.apiKeyEnv names"
            raise RequestFailed("model_error", f"no API key: the variable {name} is not set")
        if not re.fullmatch("[ -~]*", self.key):
            raise RequestFailed(
                "model_error", f"{self.key_env} holds characters that no API key has"
            )

    def scrub(self, text: str) -> str:
        """Endpoints and HTTP libraries quote credentials in their errors."""
        return mask(text.replace(self.key, MASK) if len(self.key) > 3 else text)


def target_of(settings: ModelSettings, environ: Mapping[str, str]) -> Target:
    url = urlsplit((settings.base_url or "").strip())
    host = url.hostname or ""
    vendor = _vendor(host)
    by_port = next((e for e in ENDPOINTS.values() if e.port and e.port == url.port), GENERIC)
    # The key follows the host, never `model.endpoint`, which may describe somebody's gateway.
    own_key = vendor.key_env if vendor and url.scheme == "https" else None
    key_env = settings.api_key_env or own_key
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return Target(
        base_url=f"{url.scheme}://{url.netloc}{path}",
        query=url.query,
        preset=(settings.endpoint or (vendor or by_port).name).lower(),
        key_env=key_env,
        key=environ.get(key_env, "").strip() if key_env else "",
        proxy=_proxy(url.scheme, host, url.port, environ),
        ca_file=environ.get("SSL_CERT_FILE") or None,
        ca_folder=environ.get("SSL_CERT_DIR") or None,
    )


def _vendor(host: str) -> Endpoint | None:
    for endpoint in ENDPOINTS.values():
        if any(fnmatchcase(host, pattern) for pattern in endpoint.hosts):
            return endpoint
    return None


def _proxy(scheme: str, host: str, port: int | None, environ: Mapping[str, str]) -> str | None:
    def variable(name: str) -> str:
        return environ.get(name) or environ.get(name.upper(), "")

    proxy = variable(f"{scheme}_proxy") or variable("all_proxy")
    if not proxy or _is_this_machine(host):
        return None
    for entry in variable("no_proxy").lower().replace(",", " ").split():
        if entry == "*" or _covers(entry.lstrip("*."), host, port):
            return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _covers(entry: str, host: str, port: int | None) -> bool:
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return any(f".{name}".endswith(f".{entry}") for name in (host, f"{host}:{port}"))


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
