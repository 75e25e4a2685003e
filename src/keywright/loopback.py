"""Telling this machine from others."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Decided without looking the name up, because a stranger's name can be made to resolve to loopback."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
