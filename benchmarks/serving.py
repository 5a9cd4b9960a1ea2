"""A Streamlit server on loopback and a browser to point at it, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parents[1]
PRODUCT = (sys.executable, "-m", "regress_core", "app")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    output: IO[bytes]

    def log(self) -> str:
        return Path(self.output.name).read_text(errors="replace")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"Nothing is listening on port {port}.")


@contextmanager
def served(
    command: Sequence[str] = PRODUCT, settings: Mapping[str, str] | None = None, folder: Path = ROOT
) -> Iterator[Server]:
    """Shared tables go to a folder that is removed afterwards, unless `settings` names one."""
    port = free_port()
    flags = [
        "--server.address",
        "127.0.0.1",
        "--server.port",
        str(port),
        "--server.headless",
        "true",
    ]
    flags += ["--browser.gatherUsageStats", "false"]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("wb") as output:
        environment = {
            **os.environ,
            "REGRESS_STORE": str(Path(scratch, "store")),
            **(settings or {}),
        }
        process = subprocess.Popen(
            [*command, *flags], cwd=folder, env=environment, stdout=output, stderr=output
        )
        try:
            wait_for(port, process)
            yield Server(f"http://127.0.0.1:{port}", process, output)
        finally:
            process.kill()
            process.wait()


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *flags])
        try:
            yield browser
        finally:
            browser.close()
