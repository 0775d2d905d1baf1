#!/usr/bin/env python3
"""Start a real search server on loopback, without Docker. Ctrl-C stops it.

    python3 scripts/search_server.py elasticsearch --data ./search-data
    python3 scripts/search_server.py opensearch --port 9201

Elasticsearch is Elastic's minimal build from Maven Central, and needs Maven and Java 17 or later.
OpenSearch comes from conda-forge with its own Java, and needs micromamba, mamba or conda.
"""

import argparse
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

ELASTICSEARCH = "8.19.21"
ELASTICSEARCH_SHA256 = "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a"
OPENSEARCH = "3.5.0"

AS_ROOT = os.geteuid() == 0
# Both servers refuse to run as root, and `nobody` cannot read root's home.
NOBODY = 65534
CACHE = (Path("/var/cache") if AS_ROOT else Path.home() / ".cache") / "jurisner-servers"
START_SECONDS = 240


class MissingToolError(Exception):
    pass


def _tool(*names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise MissingToolError(f"This server needs {' or '.join(names)}, which is not on PATH.")


def install_elasticsearch() -> tuple[Path, Path]:
    """The server's home and Java's."""
    home = CACHE / f"elasticsearch-{ELASTICSEARCH}"
    java_home = Path(os.environ.get("JAVA_HOME") or Path(_tool("java")).resolve().parents[1])
    if not home.exists():
        group = "org.elasticsearch.distribution.integ-test-zip"
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            artifact = f"-Dartifact={group}:elasticsearch:{ELASTICSEARCH}:zip"
            fetch = ["-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={scratch}"]
            subprocess.run([_tool("mvn"), *fetch], cwd=scratch, check=True, stdout=sys.stderr)
            [archive] = Path(scratch).glob("*.zip")
            if hashlib.sha256(archive.read_bytes()).hexdigest() != ELASTICSEARCH_SHA256:
                raise RuntimeError(f"{archive.name} does not have the expected checksum.")
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(scratch)
            unpacked = Path(scratch, home.name)
            for program in (unpacked / "bin").iterdir():
                program.chmod(0o755)
            (unpacked / "plugins").mkdir(exist_ok=True)
            unpacked.rename(home)
    return home, java_home


def install_opensearch() -> tuple[Path, Path]:
    prefix = CACHE / f"opensearch-{OPENSEARCH}"
    home, finished = prefix / "libexec" / "opensearch", prefix / "installed"
    if not finished.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["create", "-q", "-y", "-p", str(prefix), "--override-channels"]
        package = ["-c", "conda-forge", f"opensearch={OPENSEARCH}"]
        installer = _tool("micromamba", "mamba", "conda")
        subprocess.run([installer, *create, *package], check=True, stdout=sys.stderr)
        (home / "plugins").mkdir(exist_ok=True)
        finished.touch()
    return home, prefix / "lib" / "jvm"


INSTALLERS = {"elasticsearch": install_elasticsearch, "opensearch": install_opensearch}


@contextmanager
def running(
    kind: str,
    *,
    port: int = 0,
    data: Path | None = None,
    heap: str = "512m",
    settings: Mapping[str, object] | None = None,
    config_files: Mapping[str, bytes] | None = None,
) -> Iterator[int]:
    """Yields the port once the server is ready. Without `data`, its indexes go when it stops."""
    CACHE.mkdir(parents=True, exist_ok=True)
    home, java_home = INSTALLERS[kind]()
    port = _free_port(port)
    with tempfile.TemporaryDirectory(prefix=f"{kind}-") as temporary:
        work = Path(temporary)
        config, data = work / "config", (data or work / "data").absolute()
        shutil.copytree(home / "config", config)
        all_settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": _free_port(0),
            "discovery.type": "single-node",
            "path.data": str(data),
            "path.logs": str(work / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
            **({"xpack.security.enabled": False} if kind == "elasticsearch" else {}),
            **(settings or {}),
        }
        (config / f"{kind}.yml").write_text(json.dumps(all_settings, indent=2))
        _point_java_at(work, config / "jvm.options")
        for name, content in (config_files or {}).items():
            (config / name).write_bytes(content)
        for folder in ("logs", "tmp"):
            (work / folder).mkdir()
        if not data.exists():
            data.mkdir(parents=True)
            _hand_over(data)
        _hand_over(work, *work.rglob("*"))

        prefix = "ES" if kind == "elasticsearch" else "OPENSEARCH"
        environment = {
            "PATH": os.environ["PATH"],
            f"{prefix}_JAVA_HOME": str(java_home),
            f"{prefix}_PATH_CONF": str(config),
            f"{prefix}_TMPDIR": str(work / "tmp"),
            f"{prefix}_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
        }
        with _process([str(home / "bin" / kind)], environment, work):
            yield port


def _point_java_at(work: Path, options: Path) -> None:
    """The stock options write logs inside the installation, which the server may not own."""
    kept = [line for line in options.read_text().splitlines() if "gc.log" not in line]
    options.write_text("\n".join([*kept, f"-XX:ErrorFile={work}/crash.log", ""]))


def _hand_over(*paths: Path) -> None:
    for path in paths if AS_ROOT else ():
        os.chown(path, NOBODY, NOBODY)


@contextmanager
def _process(command: list[str], environment: dict[str, str], work: Path) -> Iterator[None]:
    log = work / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=work,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if AS_ROOT else {}),
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while b"indices into cluster_state" not in log.read_bytes() or (
            b"] started" not in log.read_bytes()
        ):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.3)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _free_port(wanted: int) -> int:
    with socket.create_server(("127.0.0.1", wanted)) as probe:
        return int(probe.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=INSTALLERS)
    parser.add_argument("--port", type=int, default=9200)
    parser.add_argument("--data", type=Path, help="keep the indexes in this folder")
    parser.add_argument("--heap", default="1g")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with running(given.kind, port=given.port, data=given.data, heap=given.heap) as port:
            print(f"Ready. Use --index http://127.0.0.1:{port}/rulings", flush=True)
            signal.pause()
    except KeyboardInterrupt:
        pass
    except (MissingToolError, OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
