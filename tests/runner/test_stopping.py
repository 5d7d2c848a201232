"""The command in a process of its own: signals, locks, full disks and the limits of the machine."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from gbmlbench.store import read_results

needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run(["unshare", "-mn", "true"], check=False).returncode,
    reason="needs the right to make namespaces",
)


def gbmlbench(*arguments):
    command = [sys.executable, "-m", "gbmlbench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def listeners(session):
    """The addresses on which the processes of a session listen."""
    sockets = set()
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.getsid(int(process.name)) == session:
                sockets |= {str(link.readlink()) for link in (process / "fd").iterdir()}
        except OSError:
            continue
    rows = [
        row.split() for name in ("tcp", "tcp6") for row in Path("/proc/net", name).read_text().splitlines()
    ]
    return {row[1].partition(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


def test_a_running_suite_can_be_watched_stopped_and_resumed(project):
    project.suite({"Guess": {"seconds": 0.1, "log": str(project.log)}, "Raises": {}}, seeds=5_000)
    long_path = project.folder / ("long" * 30)
    long_path.mkdir()
    driver = project.start("--workers", "2", TMPDIR=str(long_path))
    project.wait_until(lambda: len(project.fits()) > 6, driver)

    if sys.platform == "linux":
        loopback = {"0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000"}
        assert set() < listeners(driver.pid) <= loopback
        files = [os.path.realpath(link) for link in Path(f"/proc/{project.fits()[0][1]}/fd").iterdir()]
        (rays_folder,) = {found[0] for file in files if (found := re.match(r"/tmp/gbml-\w+", file))}
        assert Path(rays_folder).stat().st_mode & 0o077 == 0
    assert re.search(r"of 20,000 runs finished; running", gbmlbench("status", project.out).stdout)
    assert gbmlbench("report", project.out, "--out", project.folder / "early").returncode == 0
    status, output = project.run()
    assert (status, "another gbmlbench is running" in output) == (2, True)

    os.killpg(driver.pid, signal.SIGTERM)  # as `timeout` does
    output = driver.communicate(timeout=120)[0]
    assert (driver.returncode, "Traceback" in output) == (143, False)
    assert "the same command goes on" in output
    project.wait_until(lambda: not any(project.is_alive(pid) for _, pid in project.fits()))
    stored = (pd.read_csv(project.out / "runs.csv")["status"] == "ok").sum()
    assert len(project.fits()) - 2 <= stored <= len(project.fits())

    project.suite({"Guess": {"seconds": 0.1, "log": str(project.log)}, "Raises": {}}, seeds=2)
    started = len(project.fits())
    status, output = project.run()
    assert status == 1, output
    assert len(project.fits()) == started
    assert "4 failed: ZeroDivisionError: no rules [bold]at all" in output
    assert (project.out / "report" / "index.html").exists()


@pytest.mark.slow
def test_faulty_learners_beside_a_healthy_one_end_in_a_report(project):
    statuses = {
        "Raises": "failed",
        "Segfaults": "failed",
        "Exits": "failed",
        "Hangs": "timeout",
        "Guess": "ok",
    }
    project.suite({name: {} for name in statuses}, {"rows": {"path": "rows.csv"}, "iris": {}}, timeout=2.0)
    status, output = project.run()
    assert status == 1, output
    assert "raylet" not in output
    runs = pd.read_csv(project.out / "runs.csv")
    assert runs["status"].tolist() == runs["algorithm"].map(statuses).tolist()
    assert "Segmentation fault" in (project.out / "report" / "index.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_driver_even_in_compiled_code(project, number):
    project.suite({"Hangs": {"log": str(project.log)}})
    driver = project.start("--workers", "2")
    project.wait_until(lambda: len(project.fits()) == 2, driver)
    if number == signal.SIGKILL:
        driver.kill()
    else:  # as a terminal and a batch system do
        os.killpg(driver.pid, number)
    assert driver.wait(120) == (-number if number == signal.SIGKILL else 128 + number)
    project.wait_until(lambda: not any(project.is_alive(pid) for _, pid in project.fits()))
    assert set(read_results(project.out).runs["status"]) == {"pending"}


@pytest.mark.slow
def test_twenty_kills_lose_nothing_and_repeat_only_runs_in_flight(project):
    import gbmlbench as library

    project.suite({"Guess": {"seconds": 0.06, "log": str(project.log)}}, seeds=300)
    moments, stored, repeated = random.Random(0), [], 0
    for kill in range(20):
        started = len(project.fits())
        driver = project.start("--workers", "2")
        if kill % 4 == 0:  # while it starts
            time.sleep(moments.uniform(0.5, 6))
        else:
            project.wait_until(lambda: len(project.fits()) > started, driver)  # noqa: B023
            time.sleep(moments.uniform(0, 1))
        driver.kill()
        assert driver.wait() == -signal.SIGKILL
        project.wait_until(lambda: not any(project.is_alive(pid) for _, pid in project.fits()))
        if project.fits():
            assert project.query("PRAGMA integrity_check") == [("ok",)]
            now = project.query("SELECT * FROM attempts ORDER BY id")
            assert now[: len(stored)] == stored
            in_flight = (len(project.fits()) - started) - (len(now) - len(stored))
            assert 0 <= in_flight <= 2
            stored, repeated = now, repeated + in_flight

    status, output = project.run()
    assert status == 0, output
    assert project.query("SELECT count(*), count(DISTINCT 2 * seed + fold) FROM attempts") == [(600, 600)]
    assert project.query("SELECT count(*) FROM attachments") == [(600,)]
    fits = Counter(state for state, _ in project.fits())
    assert (len(fits), fits.total()) == (600, 600 + repeated)
    print(f"{len(stored)} runs stored between kills, {repeated} repeated")
    library.run(project.file, project.folder / "undisturbed", report=False)
    assert project.scores() == project.scores(project.folder / "undisturbed")


@pytest.mark.slow
@needs_namespaces
def test_a_full_disk_stops_the_suite_and_the_same_command_goes_on(project):
    project.suite({"Guess": {}}, seeds=500)
    project.out.mkdir()
    script = """
        out=$1; shift
        mount -t tmpfs -o size=300k tmpfs "$out"
        "$@"; echo "first: $?"
        "$1" -m gbmlbench status "$out"
        mount -o remount,size=50m "$out"
        "$@"; echo "second: $?"
    """
    _, output = project.run(prefix=["unshare", "-m", "sh", "-c", script, "sh", str(project.out)])
    assert "Traceback" not in output
    assert re.search(r"disk is full.*the same command goes on\nfirst: 2", output)
    kept = int(re.search(r"(\d+) of 1,000 runs finished; stopped", output)[1])
    assert kept > 0
    assert f"1,000 runs, {1000 - kept} done now" in output
    assert "second: 0" in output


@pytest.mark.slow
@needs_namespaces
def test_a_read_only_install_and_home_work(project):
    import gbmlbench as library

    project.suite({"ucs": {"iterations": 200}})
    script = """
        for folder in "$1" "$2" "$HOME"; do
            mount --bind "$folder" "$folder" && mount -o remount,bind,ro "$folder" || exit 9
        done
        shift 2; "$@"
    """
    checkout = str(Path(library.__file__).parent.parent)
    status, output = project.run(prefix=["unshare", "-m", "sh", "-c", script, "sh", checkout, sys.prefix])
    assert status == 0, output


@pytest.mark.slow
@needs_namespaces
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_local_run_talks_to_nothing_but_loopback(project):
    project.suite({"Guess": {}})
    trace = project.folder / "trace"
    script = f'ip link set lo up && strace -f -qq --seccomp-bpf -e trace=connect,bind,sendto -o {trace} "$@"'
    status, output = project.run(prefix=["unshare", "-n", "sh", "-c", script, "sh"])
    assert status == 0, output
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', trace.read_text()))
    assert set() < addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


@pytest.mark.slow
def test_running_out_of_memory_fails_that_run_only(project):
    memory = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/meminfo").read_text()))
    total, available = int(memory["MemTotal"]), int(memory["MemAvailable"])
    if available < 8_000_000:
        pytest.skip("needs 8 GB of free memory")
    threshold = (total - available + 3_000_000) / total
    project.suite({"Hogs": {}, "Guess": {"seconds": 8.0}})
    status, output = project.run("--workers", "2", RAY_memory_usage_threshold=f"{threshold:.3f}")
    assert status == 1, output
    runs = read_results(project.out).runs
    assert runs["status"].tolist() == ["failed", "failed", "ok", "ok"]
    assert runs["message"][0].startswith("out of memory")


@pytest.mark.slow
@needs_namespaces
def test_a_kill_by_the_kernel_is_named_and_tried_once_more(project):
    count = project.folder / "count"
    count.write_text("oom_kill 0")
    killed = {"use": "IsKilledForMemory", "log": str(count)}
    project.suite({"worker": killed, "program": killed | {"variant": 1}, "Exits": {}})
    script = f"""
        mount -t tmpfs tmpfs /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory
        ln -s {count} /sys/fs/cgroup/memory.events; ln -s {count} /sys/fs/cgroup/memory/memory.oom_control
        "$@"
    """
    status, output = project.run("--workers", "1", prefix=["unshare", "-m", "sh", "-ec", script, "sh"])
    assert status == 1, output
    messages = [message.split(",")[0] for message in read_results(project.out).runs["message"]]
    assert messages == ["out of memory"] * 4 + ["the process ended: the learner called os._exit"] * 2
    assert count.read_text() == "oom_kill 8"


@pytest.mark.slow
def test_scores_do_not_depend_on_the_vector_width(project):
    from gbmlbench.registry import algorithms

    classifiers = [name for name in ("xcs", "ucs", "gabil", "sia", "cogin") if name in algorithms.all()]
    project.suite({name: {} for name in classifiers}, {"wine": {}, "monk1": {}}, budget=20_000_000)
    results = []
    for name, environment in ("native", {}), ("generic", {"NUMBA_CPU_NAME": "generic"}):
        project.out = project.folder / name
        status, output = project.run(**environment)
        assert status == 0, output
        rules = "SELECT key, seed, fold, name, content FROM attempts JOIN attachments ON attempt = id"
        results.append((project.scores(), sorted(project.query(rules))))
    assert results[0] == results[1]
