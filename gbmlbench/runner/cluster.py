"""The one place that starts Ray or connects to it."""

import importlib.util
import logging
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants, services
from ray._private.node import Node
from ray._private.parameter import RayParams
from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

from gbmlbench.errors import InputError
from gbmlbench.runner import slurm
from gbmlbench.runner.importing import import_for_runs
from gbmlbench.runner.machine import in_ray_job, usable_cores
from gbmlbench.runner.steps import Steps

_THREADS = ("NUMBA", "OMP", "OPENBLAS", "MKL")
_PASSED_ON = ("NUMBA_DISABLE_JIT", "NUMBA_CPU_NAME", "NUMBA_BOUNDSCHECK")
_MAX_EARLY_WORKERS = 7  # a small suite may need no more, and each takes 200 MB
_OBJECT_STORE_BYTES = 2**29
_MAX_TEMP_PATH = 40  # Ray puts sockets below it, and their paths end at 107 bytes
#: Holds the Ray of `started_early`, if there is one.
_early = ExitStack()


class ClusterError(InputError):
    """The cluster cannot be reached or cannot run the suite."""


@contextmanager
def connected(
    address: str | None = None, workers: int | None = None, runs: int | None = None
) -> Iterator[Steps]:
    """Ray for the length of the block: the cluster at `address`, or else a private one.

    That spans the nodes of a SLURM job, or listens on loopback and has no more cores than there are `runs`.
    A Ray Job uses its own cluster. A connection that the caller already has is used, and left open.
    """
    steps = Steps()
    if ray.is_initialized():
        if address is not None:
            raise ClusterError("this process is connected to Ray already; leave out the address")
        with _early:  # it ends with the runs, so that storing and reporting do not depend on it
            yield steps
        return
    with ExitStack() as stack:
        stack.callback(_reread_environment)
        stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        # Ray would print a paragraph for each worker that dies; the driver reports each cause once.
        stack.enter_context(patch("ray._private.worker.listen_error_messages", lambda *_: None))
        if address is not None or in_ray_job():
            _join(stack, "auto" if address is None else address)
        elif slurm.needs_steps():
            _start_in_job(stack, steps)
        else:
            cores = workers or usable_cores()
            _start_private(stack, min(cores, runs or cores))
        try:
            yield steps
        except BrokenPipeError:  # our own output, not the cluster
            raise
        except ConnectionError as error:
            raise ClusterError(f"lost the cluster ({_cause(error)}); the same command goes on") from error


@contextmanager
def started_early(workers: int | None) -> Iterator[None]:
    """Start the Ray of this machine now, so that its workers import libraries while the driver prepares.

    Any other cluster is left until the results folder is known to be sound.
    """
    cores = min(workers or usable_cores(), usable_cores())
    if cores == 1 or in_ray_job() or slurm.needs_steps():
        yield
        return
    with _early:
        _early.enter_context(connected(None, workers))
        for _ in range(min(cores - 1, _MAX_EARLY_WORKERS)):
            ray.remote(max_retries=0)(import_for_runs).remote()
        yield


def _worker_environment() -> dict[str, str]:
    """One thread a run, the same order of sets on every worker, and the driver's switches for Numba."""
    passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return {f"{library}_NUM_THREADS": "1" for library in _THREADS} | {"PYTHONHASHSEED": "0"} | passed_on


def _start_private(stack: ExitStack, cores: int, own_address: str | None = None) -> str:
    """Ask for a token that no file holds, and listen on loopback by default. Returns the folder."""
    stack.enter_context(patch.dict(os.environ, RAY_AUTH_TOKEN=secrets.token_hex(32)))
    folder = _make_private(stack)
    options = {
        "num_cpus": cores,
        "num_gpus": 0,
        "object_store_memory": _OBJECT_STORE_BYTES,
        "include_dashboard": False,
    }
    # SLURM signals all processes at once, and `timeout` a whole process group. A driver whose head goes first
    # hangs, or ends without cleaning up. Except on Linux, Ray needs that group to end with a killed driver.
    if sys.platform == "linux" and not slurm.job_id():
        apart = partial(subprocess.Popen, process_group=0)
        stack.enter_context(patch.object(services, "ConsolePopen", apart))
    with _holding_back({signal.SIGTERM} if slurm.job_id() else set()):
        _init(stack, "local", _temp_dir=folder, _node_ip_address=own_address, **options)
    return folder


@contextmanager
def _holding_back(signals: set[signal.Signals]) -> Iterator[None]:
    """Processes that the block starts never get these signals. This one gets them afterwards."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_in_job(stack: ExitStack, steps: Steps) -> None:
    """The head has no workers. They are all in steps, which SLURM can end without ending the driver."""
    nodes = slurm.nodes()
    folder = _start_private(stack, 0, slurm.address_towards(list(nodes.values())))
    stack.callback(steps.close)
    steps.start(nodes, ray.get_runtime_context().gcs_address, os.environ, Path(folder))


@contextmanager
def serving(head: str, cores: int) -> Iterator[Node]:
    """A node of the private cluster at `head`, whose token is in the environment.

    `ray start` would take fixed ports, and leave processes that only `ray stop` ends, with every other job's.
    """
    with ExitStack() as stack:
        folder = _make_private(stack)
        _reread_environment()
        settings = RayParams(
            gcs_address=head,
            node_ip_address=knock(head),
            num_cpus=cores,
            num_gpus=0,
            object_store_memory=_OBJECT_STORE_BYTES,
            temp_dir=folder,
        )
        node = Node(settings, shutdown_at_exit=False)
        stack.callback(node.kill_all_processes, check_alive=False, allow_graceful=True)
        stack.callback(_remove, folder)  # also first: SLURM may not wait for Ray
        yield node


def _make_private(stack: ExitStack) -> str:
    """Keep the Ray that starts next from contacting anybody, and return a temporary folder for it."""
    settings = _worker_environment() | {
        # On Linux too, this makes loopback the default address, which Ray would else find by way of 8.8.8.8.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_task_events_report_interval_ms": "0",
        "RAY_worker_niceness": "0",  # at Ray's 15, any other busy program starves runs into timeouts
    }
    folder = _short_temporary_folder()
    stack.callback(_remove, folder)
    stack.enter_context(patch.dict(os.environ, settings))
    stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
    # This process probes cloud metadata addresses, and starts even without the dashboard.
    stack.enter_context(patch.object(Node, "start_api_server", lambda *_, **__: None))
    # Each of these takes 0.6 CPU seconds to start, and serves only an autoscaler or forwarded logs.
    for process in ("start_monitor", "start_log_monitor"):
        stack.enter_context(patch.object(Node, process, lambda *_: None))
    # With `ray[default]` installed, an agent would open two more ports, for metrics that nobody reads.
    stack.enter_context(patch("ray._private.utils.get_dashboard_dependency_error", ImportError))
    return folder


def _short_temporary_folder() -> str:
    """Ray lets every user write to its folder, where workers keep code. So that lies inside a private one."""
    parent = os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()
    fits = len(os.fsencode(Path(parent).absolute() / "gbml-12345678/r")) <= _MAX_TEMP_PATH
    return str(Path(tempfile.mkdtemp(prefix="gbml-", dir=Path(parent).absolute() if fits else "/tmp"), "r"))


def _remove(folder: str) -> None:
    """Remove a `_short_temporary_folder` with the private one around it."""
    shutil.rmtree(Path(folder).parent, ignore_errors=True)


def _join(stack: ExitStack, address: str) -> None:
    if address.startswith("ray://") and importlib.util.find_spec("grpc") is None:
        raise ClusterError("ray:// needs more of Ray: pip install 'ray[client]'")
    target = os.environ.get("RAY_ADDRESS", address) if address == "auto" else address
    if target != "auto":
        knock(target)
    if "://" not in target and not services.find_node_ids():
        raise ClusterError(
            f"--address {address} needs a Ray node on this machine; start one with `ray start`, "
            "or use ray://HOST:10001 or a Ray Job"
        )
    stack.enter_context(patch.dict(os.environ, RAY_gcs_server_port_wait_time_s="3"))  # tries; Ray has 20
    for tries_left in (2, 1, 0):
        try:
            _init(stack, address, runtime_env={"env_vars": _worker_environment()})
            return
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            # The process that a head forks for a client sometimes dies at once, in a race inside gRPC.
            if not (tries_left and "Starting Ray client server failed" in str(error)):
                raise ClusterError(f"cannot use the cluster at {address}: {_cause(error)}") from error


def knock(address: str) -> str:
    """Fail in seconds where Ray would keep trying for minutes. Returns this machine's end of the way."""
    try:
        url = urlsplit(address if "://" in address else f"ray://{address}")
        host, port = url.hostname, url.port
    except ValueError:
        host = port = None
    if not host or not port or url.scheme != "ray":
        raise ClusterError(f"{address!r} is not an address; write HOST:6379, ray://HOST:10001 or auto")
    try:
        with socket.create_connection((host, port), timeout=5) as connection:
            return str(connection.getsockname()[0])
    except OSError as error:
        raise ClusterError(f"no Ray head answers at {address}: {error.strerror or error}") from None


def _cause(error: BaseException) -> str:
    text = " ".join(f"{error} {error.__cause__ or ''}".split())
    if "Version mismatch" in text:
        return text[text.rindex("Version mismatch") :][:300]
    if refusal := re.search(r'UNAUTHENTICATED details = "(.*?)"', text):  # by way of ray://
        return f"{refusal[1]}; set RAY_AUTH_MODE and RAY_AUTH_TOKEN as on the head"
    if "authenticat" in text.lower():
        words = " ".join(str(_last_about_tokens(error)).split())
        return words.rpartition("AuthenticationError: ")[2][-700:]  # Ray 2.60 has a traceback in front
    return (str(error).strip() or type(error).__name__).splitlines()[-1][:300]  # the end of a traceback


def _last_about_tokens(error: BaseException) -> BaseException:
    """Only Ray knows which side lacks a token or has authentication off, and its message says what to do."""
    cause = error.__cause__
    return _last_about_tokens(cause) if cause and "authenticat" in str(cause).lower() else error


def _init(stack: ExitStack, address: str, **options: Any) -> None:
    _reread_environment()
    stack.callback(ray.shutdown)
    on_terminate = signal.getsignal(signal.SIGTERM)
    ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **options)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_terminate)  # Ray put in its own


def _reread_environment() -> None:
    """Ray keeps its settings and its token from the time of import, or from an earlier start."""
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()
