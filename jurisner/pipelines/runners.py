"""Start the Beam runner that the options name, and get this package to its workers."""

import importlib.metadata
import io
import sys
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import create_runner

import jurisner
from jurisner.errors import UsageError
from jurisner.recognition.devices import usable_cores, wants_gpu

_PACKAGE = Path(jurisner.__file__).parent
_DASK = "apache_beam.runners.dask.dask_runner.DaskRunner"
_OWN_PACKAGING = ("--setup_file", "--extra_package", "--sdk_container_image")
_HANGING_MODES = ("multi_processing", "multi_threading")


class Runner:
    """One for a whole run, which is many pipelines."""

    def __init__(self, arguments: Sequence[str], *, device: str) -> None:
        self._device = device
        self._arguments = list(arguments)
        self._resources = ExitStack()
        self._is_prepared = False
        # Named outright: Beam's own default first tries to download Prism.
        name = PipelineOptions(self._arguments).view_as(StandardOptions).runner or ""
        self._name = _DASK if name.lower() in ("dask", "daskrunner") else name
        self.is_local = isinstance(self._create(), FnApiRunner)
        if self.is_local and any(mode in given for mode in _HANGING_MODES for given in arguments):
            raise UsageError(
                "The local runner's multi_processing and multi_threading modes listen on every "
                "interface, and hang if a worker dies. Use --runner=DaskRunner."
            )

    def close(self) -> None:
        self._resources.close()

    def start(self) -> tuple[Any, PipelineOptions]:
        if not (self._is_prepared or self.is_local):
            self._is_prepared = True
            scratch = Path(self._resources.enter_context(TemporaryDirectory()))
            if self._name == _DASK:
                self._prepare_dask(scratch)
            elif not self._given(*_OWN_PACKAGING):
                self._arguments.append(f"--extra_package={build_wheel(scratch)}")
            if "flink" in self._name.lower() and not self._given("--number_of_execution_retries"):
                self._arguments.append("--number_of_execution_retries=3")
        return self._create(), PipelineOptions(self._arguments)

    def _create(self) -> Any:
        try:
            return create_runner(self._name) if self._name else FnApiRunner()
        except (ValueError, ImportError) as error:
            advice = " Install it with: pip install 'apache-beam[dask]'" * (self._name == _DASK)
            raise UsageError(
                f"Beam cannot start --runner={self._name}: {error}.{advice}"
            ) from error

    def _given(self, *options: str) -> bool:
        return any(argument.startswith(options) for argument in self._arguments)

    def _prepare_dask(self, scratch: Path) -> None:
        import distributed
        from apache_beam.runners.dask.dask_runner import DaskOptions

        if not self._given("--dask_partition_size", "--dask_npartitions"):
            self._arguments.append("--dask_partition_size=1")
        options = PipelineOptions(self._arguments).view_as(DaskOptions)
        if options.address or options.scheduler_file:
            client = distributed.Client(options.address, scheduler_file=options.scheduler_file)  # type: ignore[no-untyped-call]
            self._resources.enter_context(client).register_plugin(_installer(build_wheel(scratch)))
            return
        on_gpu = wants_gpu(self._device)  # then one process owns the card
        # Beam would start a cluster for each pipeline, with a dashboard on every interface.
        cluster = distributed.LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            n_workers=1 if on_gpu else None,
            threads_per_worker=usable_cores() if on_gpu else 1,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        )  # type: ignore[no-untyped-call]
        address = self._resources.enter_context(cluster).scheduler_address
        self._arguments.append(f"--dask_client_address={address}")


def _installer(wheel: Path) -> Any:
    """A plugin, which also reaches workers that join later. It is sent by value, so it is local."""
    import distributed

    content = wheel.read_bytes()

    class Installer(distributed.WorkerPlugin):
        name = "jurisner"

        def setup(self, worker: Any) -> None:
            folder = Path(worker.local_directory, "jurisner-from-the-driver")
            zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
            sys.path.insert(0, str(folder))

    return Installer()


def build_wheel(folder: Path) -> Path:
    """From the installed files, so that no source checkout is needed."""
    name = f"jurisner-{jurisner.__version__}"
    described = importlib.metadata.distribution("jurisner")
    wheel = folder / f"{name}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as package:
        for file in sorted(_PACKAGE.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                package.write(file, file.relative_to(_PACKAGE.parent))
        metadata = described.read_text("METADATA") or described.read_text("PKG-INFO") or ""
        package.writestr(f"{name}.dist-info/METADATA", metadata)
        package.writestr(
            f"{name}.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        record = f"{name}.dist-info/RECORD"
        package.writestr(record, "".join(f"{each},,\n" for each in [*package.namelist(), record]))
    return wheel
