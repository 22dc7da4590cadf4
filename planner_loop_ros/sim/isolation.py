"""A ROS graph of its own for a simulation, so that it can never command a real robot.

`python -m planner_loop_ros.sim.isolation COMMAND...` runs one command in such a graph.
"""

import os
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from planner_loop_ros.config.share import share_dir
from planner_loop_ros.core.errors import BadInput

DOMAINS = (*range(215, 232), *range(101, 60, -1))
"""Those whose ports avoid Linux's ephemeral range, the rarely chosen ones first."""
MARKER = "PLANNER_LOOP_SIM_DOMAIN"
_MAX_DOMAIN = 232
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250
_REMOVED_PREFIXES = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS_LOCALHOST_ONLY",
    "ROS_SECURITY_",
    "ROS2_EASY_MODE",
    "RMW_",
    "FASTRTPS_",
    "FASTDDS_",
    "CYCLONEDDS_",
    "ZENOH_",
    "GZ_RELAY",
    "IGN_RELAY",
)


@contextmanager
def private_environment(
    base: Mapping[str, str] = os.environ, domain: int | None = None
) -> Iterator[dict[str, str]]:
    """The whole environment for each process of the graph; its domain is reserved until exit."""
    domain, lock = _reserve(base, domain)
    with lock:
        yield _isolated(base, domain)


def require_private(environment: Mapping[str, str] = os.environ) -> None:
    """Raise `BadInput` unless `private_environment` made this environment."""
    domain = environment.get(MARKER, "")
    if not (domain.isdecimal() and int(domain)):
        cause = f"{MARKER} is not set"
    elif differing := _isolated(environment, int(domain)).items() ^ environment.items():
        cause = f"{min(differing)[0]} was changed"
    else:
        return
    raise BadInput(
        f"the simulator runs only in a private ROS graph, and {cause}; start it with "
        "`planner-loop sim`, or under `python -m planner_loop_ros.sim.isolation COMMAND...`"
    )


def _isolated(base: Mapping[str, str], domain: int) -> dict[str, str]:
    return {
        name: value for name, value in base.items() if not name.startswith(_REMOVED_PREFIXES)
    } | {
        MARKER: str(domain),
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(share_dir().resolve() / "config" / "private_dds.xml"),
        # Fast DDS would otherwise also read a profile from the working directory.
        "SKIP_DEFAULT_XML_FILE": "1",
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"planner_loop_{domain}",
    }


def _reserve(base: Mapping[str, str], wanted: int | None) -> tuple[int, socket.socket]:
    text = base.get("ROS_DOMAIN_ID", "").strip()
    users = int(text) if text.isdecimal() else 0
    if wanted is not None and (wanted == users or not 0 < wanted <= _MAX_DOMAIN):
        raise BadInput(
            f"a simulation cannot use ROS domain {wanted}: "
            f"it must be from 1 to {_MAX_DOMAIN}, and not this shell's own ({users})"
        )
    taken = {users, *_domains_in_use()}
    for domain in DOMAINS if wanted is None else (wanted,):
        if domain in taken:
            continue
        # An abstract socket is a lock that all users share and that dies with its process.
        lock = socket.socket(socket.AF_UNIX)
        try:
            lock.bind(f"\0planner_loop_ros/domain/{domain}")
        except OSError:
            lock.close()
        else:
            return domain, lock
    raise BadInput(
        f"ROS domain {wanted} is in use on this machine; choose another"
        if wanted
        else f"all {len(DOMAINS)} ROS domains for simulations are in use; end some simulations"
    )


def _domains_in_use() -> set[int]:
    """By their UDP ports: a driver started from another shell may be on any domain."""
    rows = Path("/proc/net/udp").read_text().splitlines()[1:]
    ports = (int(row.split()[1].rpartition(":")[2], 16) for row in rows)
    return {(port - _FIRST_PORT) // _PORTS_PER_DOMAIN for port in ports}


def _exec_privately(command: list[str]) -> None:
    domain, lock = _reserve(os.environ, None)
    lock.set_inheritable(True)
    print(f"ROS_DOMAIN_ID={domain}", file=sys.stderr, flush=True)
    os.execvpe(command[0], command, _isolated(os.environ, domain))


if __name__ == "__main__":
    try:
        _exec_privately(sys.argv[1:] or sys.exit(__doc__))
    except (BadInput, OSError) as error:
        sys.exit(f"cannot run {sys.argv[1]}: {error}")
