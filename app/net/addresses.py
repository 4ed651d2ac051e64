"""What kind of place an IP address is."""

from ipaddress import IPv6Address, ip_address


def is_link_local(host: str) -> bool:
    """False for a name, which must be resolved first."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return False
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address.is_link_local
