"""A real S3-compatible server on loopback: SeaweedFS, from conda-forge."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import s3fs

from scripts.search_server import CACHE
from tests.helpers import needs

SEAWEEDFS = "4.18"
BUCKET = "archive"


def _installed():
    prefix = CACHE / f"seaweedfs-{SEAWEEDFS}"
    if not (prefix / "bin/weed").exists():
        installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        needs("micromamba or conda", installer)
        create = ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"]
        subprocess.run([installer, *create, f"seaweedfs={SEAWEEDFS}"], check=True)
    return prefix / "bin/weed"


def _free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def running(folder):
    """Yields the environment that points clients at it."""
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    keys = {"AWS_ACCESS_KEY_ID": "fictional", "AWS_SECRET_ACCESS_KEY": "fictional-secret"}
    command = [
        _installed(),
        "server",
        "-s3",
        f"-dir={folder}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
    ]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=20", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(
            command, cwd=folder, env=os.environ | keys, stdout=log, stderr=log
        )
    try:
        client = s3fs.S3FileSystem(endpoint_url=url, key="fictional", secret="fictional-secret")
        deadline = time.monotonic() + 120
        while True:
            try:
                client.makedirs(BUCKET, exist_ok=True)
                client.pipe_file(f"{BUCKET}/ready", b"yes")
                break
            except Exception:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((folder / "log").read_text()[-3000:]) from None
                time.sleep(0.5)
        yield keys | {"AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true"}
    finally:
        server.kill()
        server.wait()
