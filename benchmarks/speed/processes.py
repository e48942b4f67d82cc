"""Servers on one core, wrk on the other, and commands with their time and memory."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

METAEMBED = str(Path(sys.executable).with_name("metaembed"))
SERVER_CORE, CLIENT_CORE = map(str, sorted(os.sched_getaffinity(0))[:2])


class Load(NamedTuple):
    rate: float  # requests a second
    p99: float  # milliseconds


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of resident memory, mapped files included
    private_gigabytes: float  # without those, which the system can take back


@dataclass
class Server:
    url: str
    pid: int
    first_answer: float  # seconds after the start

    def private_megabytes(self) -> float:
        return _private_bytes(self.pid) / 1e6

    def load(
        self, lines: Sequence[str], seconds: int = 6, connections: int = 32, pause: int = 0
    ) -> Load:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("\n".join(lines))
            file.flush()
            script = Path(__file__).with_name("load.lua")
            options = f"-t1 -c{connections} -d{seconds}s --timeout 30s".split()
            command = ["wrk", *options, "-s", str(script), self.url, "--", file.name, str(pause)]
            output = subprocess.check_output(["taskset", "-c", CLIENT_CORE, *command], text=True)
        result = json.loads(output.splitlines()[-1])
        if result["failures"]:
            raise RuntimeError(f"{result['failures']} requests such as {lines[0][:80]} failed")
        return Load(result["rate"], result["p99"])


def rates(*contenders: tuple[Server, Sequence[str]]) -> list[float]:
    """Each server's best rate of these requests, with few connections or with many.

    They take short turns, since a shared machine's speed changes from one second to the next.
    """

    def turn(server: Server, lines: Sequence[str], connections: int) -> float:
        rate = server.load(lines, seconds=2, connections=connections).rate
        settle(server)
        return rate

    rounds = [[turn(*each, count) for each in contenders] for count in (4, 32, 32, 4, 32, 32)]
    return list(map(max, zip(*rounds, strict=True)))


def ours(data: Path) -> list[str]:
    return [METAEMBED, "serve", "--data", str(data)]


def peer(name: str, folder: Path, engine: str = "") -> list[str]:
    application = f"benchmarks.speed.peers:{name}_app"
    uvicorn = [sys.executable, "-m", "uvicorn", "--factory", application, "--no-access-log"]
    return ["env", f"PEER_FOLDER={folder}", f"PEER_ENGINE={engine}", "OMP_NUM_THREADS=1", *uvicorn]


@contextmanager
def serving(command: Sequence[str], first: str) -> Iterator[Server]:
    """Start a server, and wait until it answers the path `first`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, pinned = f"http://127.0.0.1:{port}", ["taskset", "-c", SERVER_CORE, *command]
    with httpx.Client(trust_env=False, timeout=60) as client:
        started = time.perf_counter()
        with subprocess.Popen([*pinned, "--port", str(port)], stderr=subprocess.DEVNULL) as process:
            try:
                while not _answers(client, url + first):
                    if process.poll() is not None:
                        raise RuntimeError(f"{command} ended before it answered")
                    time.sleep(0.01)
                yield Server(url, process.pid, time.perf_counter() - started)
            finally:
                process.terminate()


def settle(server: Server) -> None:
    """Wait until the server is idle: ours hashes its files in the background after a start."""
    while psutil.Process(server.pid).cpu_percent(0.3) > 10:
        pass


def cost(*command: str | Path) -> Cost:
    started, private = time.perf_counter(), 0.0
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            private = max(private, _private_bytes(process.pid))
            time.sleep(0.01)
        _, process.returncode, usage = ended
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9, private / 1e9)


def row(*cells: object) -> None:
    """A line of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def _private_bytes(pid: int) -> float:
    memory = psutil.Process(pid).memory_info()
    return float(memory.rss - memory.shared)


def _answers(client: httpx.Client, url: str) -> bool:
    try:
        return client.get(url).raise_for_status().is_success
    except httpx.TransportError:
        return False
