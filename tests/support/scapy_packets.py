"""Random packets of every supported form, and what scapy says their fields are."""

import ipaddress

from scapy.contrib.erspan import ERSPAN_II, ERSPAN_III
from scapy.contrib.geneve import GENEVE
from scapy.contrib.gtp import GTP_U_Header, GTPPDUSessionContainer
from scapy.contrib.mpls import MPLS, EoMCW
from scapy.layers.dot11 import Dot11, Dot11QoS, RadioTap
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_NOP, IPOption_RR
from scapy.layers.inet6 import (
    ICMPv6EchoRequest,
    IPv6,
    IPv6ExtHdrDestOpt,
    IPv6ExtHdrHopByHop,
    IPv6ExtHdrRouting,
)
from scapy.layers.ipsec import AH
from scapy.layers.l2 import (
    GRE,
    GRE_PPTP,
    LLC,
    SNAP,
    CookedLinux,
    CookedLinuxV2,
    Dot1AD,
    Dot1Q,
    Dot3,
    Ether,
)
from scapy.layers.ppp import HDLC, PPP, PPPoE
from scapy.layers.sctp import SCTP
from scapy.layers.vxlan import VXLAN
from scapy.packet import Raw

# With every address given, scapy asks neither the routing table nor the network.
A, B, C = "02:aa:aa:aa:aa:a1", "02:bb:bb:bb:bb:b2", "02:cc:cc:cc:cc:c3"


def ether(**fields):
    return Ether(**{"src": A, "dst": B} | fields)


def kind(ip):
    return 0x0800 if ip.version == 4 else 0x86DD


def ppp(ip):
    return Raw(b"\0\x21" if ip.version == 4 else b"\0\x57")


def wifi(bits, one, two, three, **more):
    header = Dot11(type=2, FCfield=bits, addr1=one, addr2=two, addr3=three, **more)
    return header / Dot11QoS() if more.get("subtype") == 8 else header


def snap(ip):
    return LLC(dsap=0xAA, ssap=0xAA, ctrl=3) / SNAP(code=kind(ip))


def family(ip, order, six=30):
    return Raw((2 if ip.version == 4 else six).to_bytes(4, order))


# Link type, the headers for an IP packet, and src_mac, dst_mac, vlan_id and ether_type. An
# ether_type of 0 stands for the IP version's.
LINKS = {
    "ethernet": (1, lambda ip: ether(type=kind(ip)), A, B, -1, 0),
    "vlan": (1, lambda ip: ether() / Dot1Q(vlan=7, prio=5, type=kind(ip)), A, B, 7, 0),
    "qinq": (1, lambda ip: ether() / Dot1AD(vlan=9) / Dot1Q(vlan=7, type=kind(ip)), A, B, 9, 0),
    "snap": (1, lambda ip: Dot3(src=A, dst=B, len=200) / snap(ip), A, B, -1, 0),
    "mpls": (1, lambda ip: ether() / MPLS(s=0) / MPLS(s=1), A, B, -1, 0x8847),
    "pseudowire": (
        1,
        lambda ip: ether() / MPLS(s=1) / EoMCW() / ether(src=C, type=kind(ip)),
        *(A, B, -1, 0x8847),
    ),
    "bare pseudowire": (
        1,
        lambda ip: ether() / MPLS(s=1) / Raw(bytes(ether(dst="44" + C[2:], type=kind(ip)))),
        *(A, B, -1, 0x8847),
    ),
    "pppoe": (1, lambda ip: ether() / PPPoE(len=len(ip) + 2) / ppp(ip), A, B, -1, 0x8864),
    "ppp": (9, ppp, None, None, -1, -1),
    "framed ppp": (50, lambda ip: HDLC() / ppp(ip), None, None, -1, -1),
    "compressed ppp": (9, lambda ip: Raw(bytes(ppp(ip))[1:]), None, None, -1, -1),
    "sll": (
        113,
        lambda ip: CookedLinux(lladdrlen=6, src=bytes.fromhex(A.replace(":", "")), proto=kind(ip)),
        *(A, None, -1, 0),
    ),
    "sll2": (
        276,
        lambda ip: CookedLinuxV2(
            lladdrlen=6, src=bytes.fromhex(A.replace(":", "")), proto=kind(ip)
        ),
        *(A, None, -1, 0),
    ),
    "null": (0, lambda ip: family(ip, "little"), None, None, -1, -1),
    "big-endian null": (0, lambda ip: family(ip, "big", 28), None, None, -1, -1),
    "loop": (108, lambda ip: family(ip, "big", 24), None, None, -1, -1),
    "raw": (101, lambda ip: Raw(), None, None, -1, -1),
    "wifi": (105, lambda ip: wifi(0, B, A, C) / snap(ip), A, B, -1, 0),
    "wifi uplink": (105, lambda ip: wifi(1, C, A, B, subtype=8) / snap(ip), A, B, -1, 0),
    "wifi bridge": (105, lambda ip: wifi(3, C, C, B, addr4=A) / snap(ip), A, B, -1, 0),
    "radiotap": (
        127,
        lambda ip: RadioTap(present="TSFT+Flags", Flags=0) / wifi(2, B, C, A) / snap(ip),
        *(A, B, -1, 0),
    ),
}

OUTER = {"src": "198.51.100.77", "dst": "198.51.100.88"}
OUTER6 = {"src": "2001:db8:7777::77", "dst": "2001:db8:8888::88"}


def _udp(port):
    return IP(**OUTER) / UDP(sport=0xBEEF, dport=port)


def _inner_ether(ip):
    return ether(src=C, type=kind(ip))


# What lies between an Ethernet header and the inner IP packet.
TUNNELS = {
    "ip in ip": lambda ip: IP(**OUTER) / ip,
    "ip in ipv6": lambda ip: IPv6(**OUTER6) / ip,
    "gre": lambda ip: IP(**OUTER) / GRE(proto=kind(ip)) / ip,
    "gre with options": lambda ip: (
        IP(**OUTER) / GRE(chksum_present=1, key_present=1, seqnum_present=1, proto=kind(ip)) / ip
    ),
    "gre bridge": lambda ip: IP(**OUTER) / GRE(proto=0x6558) / _inner_ether(ip) / ip,
    "pptp": lambda ip: (
        IP(**OUTER)
        / GRE_PPTP(seqnum_present=1, acknum_present=1, proto=0x880B)
        / HDLC()
        / PPP(proto=0x21 if ip.version == 4 else 0x57)
        / ip
    ),
    "erspan 1": lambda ip: IP(**OUTER) / GRE(proto=0x88BE) / Raw(bytes(_inner_ether(ip) / ip)),
    "erspan 2": lambda ip: (
        IP(**OUTER) / GRE(seqnum_present=1, proto=0x88BE) / ERSPAN_II() / _inner_ether(ip) / ip
    ),
    "erspan 3": lambda ip: (
        IP(**OUTER) / GRE(seqnum_present=1, proto=0x22EB) / ERSPAN_III() / _inner_ether(ip) / ip
    ),
    "vxlan": lambda ip: _udp(4789) / VXLAN(flags=8, vni=5) / _inner_ether(ip) / ip,
    "geneve": lambda ip: _udp(6081) / GENEVE(proto=0x6558) / _inner_ether(ip) / ip,
    "geneve with options": lambda ip: (
        _udp(6081) / Raw(b"\2\0" + kind(ip).to_bytes(2, "big") + bytes(12)) / Raw(bytes(ip))
    ),
    "gtp": lambda ip: _udp(2152) / GTP_U_Header(gtp_type=255) / ip,
    "gtp with an extension": lambda ip: (
        _udp(2152) / GTP_U_Header(gtp_type=255, E=1, next_ex=0x85) / GTPPDUSessionContainer() / ip
    ),
}


def random_ip(random):
    """Returns an IP packet, its transport layer and its payload."""
    bits = random.getrandbits
    payload = random.randbytes(random.randrange(40))
    six = bits(1)
    ports = {"sport": 20000 + bits(14), "dport": 40000 + bits(14)}
    options = random.choice([[], [("MSS", 1460), ("NOP", None), ("WScale", 7)]])
    transport = random.choice(
        [
            TCP(
                seq=bits(32), ack=bits(32), flags=bits(9), window=bits(16), options=options, **ports
            ),
            UDP(**ports),
            SCTP(**ports),
            ICMPv6EchoRequest(code=bits(8)) if six else ICMP(type=8, code=bits(8)),
        ]
    )
    source, destination = (
        str(ipaddress.ip_address(random.randbytes(16 if six else 4))) for _ in "ab"
    )
    if six:
        ip = IPv6(src=source, dst=destination, hlim=bits(8))
        for header in (
            IPv6ExtHdrHopByHop(),
            IPv6ExtHdrRouting(addresses=[source]),
            IPv6ExtHdrDestOpt(),
        ):
            ip = ip / header if bits(2) == 0 else ip
    else:
        options = random.choice([[], [IPOption_NOP(), IPOption_RR(routers=[source])]])
        ip = IP(src=source, dst=destination, ttl=bits(8), options=options)
    if isinstance(transport, UDP) and bits(2) == 0:
        ip = ip / AH(nh=17, payloadlen=4, icv=bytes(12))
        transport.chksum = 0
    return ip / transport / Raw(payload), transport, payload


def mac(text):
    return list(bytes.fromhex(text.replace(":", ""))) if text else [0] * 6


def mapped(text):
    return list(ipaddress.ip_address(text if ":" in text else f"::ffff:{text}").packed)


def fields_of(ip, transport, payload, offset):
    """Returns the fields from the network layer on, for a packet at `offset`."""
    protocol = {TCP: 6, UDP: 17, SCTP: 132, ICMP: 1, ICMPv6EchoRequest: 58}[type(transport)]
    is_icmp = protocol in (1, 58)
    return {
        "status": 0,
        "ip_version": ip.version,
        "src_ip": mapped(ip.src),
        "dst_ip": mapped(ip.dst),
        "protocol": protocol,
        "ttl": ip.ttl if ip.version == 4 else ip.hlim,
        "ip_length": len(ip),
        "fragment_offset": 0,
        "src_port": -1 if is_icmp else transport.sport,
        "dst_port": -1 if is_icmp else transport.dport,
        **{
            f"tcp_{name}": int(getattr(transport, name)) if protocol == 6 else -1
            for name in ("flags", "seq", "ack", "window")
        },
        "icmp_type": transport.type if is_icmp else -1,
        "icmp_code": transport.code if is_icmp else -1,
        "payload_offset": offset + len(ip) - len(payload),
        "payload_length": len(payload),
    }
