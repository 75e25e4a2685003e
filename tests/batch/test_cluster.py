import contextlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address
from itertools import count, islice
from random import Random

import psutil
import pytest

from keywright.batch.cluster import Cluster, divide
from keywright.batch.dispatch import WorkerLostError, spread
from keywright.errors import InputError, KeywrightError


class Worker:
    """Doubles numbers on a thread, unless `dies` says otherwise; it is asked with None as the worker starts."""

    def __init__(self, dies):
        self.dies, self.thread = dies, ThreadPoolExecutor(1)

    def start(self):
        return self.submit(None)

    def submit(self, share):
        return self.thread.submit(self.work, share)

    def work(self, share):
        time.sleep(Random(str(share)).random() / 500)
        if self.dies(share):
            raise WorkerLostError("killed")
        return share and [2 * number for number in share]

    def result(self, future):
        return future.result()


@pytest.mark.parametrize("workers", [1, 3])
def test_outcomes_keep_their_order_though_workers_die(workers):
    fatal = [None, [0, 1, 2], [30, 31, 32], [30, 31, 32], [99]]

    def dies(share):
        try:
            fatal.remove(share)
        except ValueError:
            return False
        return True

    assert list(spread(range(100), lambda: Worker(dies), workers, 3)) == list(range(0, 200, 2))
    assert fatal == []


def test_requests_are_read_only_a_little_ahead():
    requests = count()
    assert list(islice(spread(requests, lambda: Worker(lambda _: False), 2, 3), 4)) == [0, 2, 4, 6]
    assert next(requests) <= 30


@pytest.mark.parametrize(("fatal", "message"), [(None, "die as they start"), ([2, 3], "the same requests")])
def test_workers_are_not_replaced_for_ever(fatal, message):
    with pytest.raises(KeywrightError, match=message):
        list(spread(range(9), lambda: Worker(lambda share: share == fatal), 2, 2))


@pytest.mark.parametrize(
    ("nodes", "workers", "use_gpus", "expected"),
    [
        ([{"CPU": 8}, {"CPU": 4}], None, True, (2, {"num_cpus": 4})),
        ([{"CPU": 8}, {"CPU": 4}], 5, True, (5, {"num_cpus": 2})),
        ([{"CPU": 8, "GPU": 3}], None, True, (3, {"num_cpus": 1, "num_gpus": 1})),
        ([{"CPU": 8, "GPU": 1}], 3, True, (3, {"num_cpus": 1, "num_gpus": 0.33})),
        ([{"CPU": 8, "GPU": 3}], None, False, (2, {"num_cpus": 4})),
        ([{}], 4, True, (4, {"num_cpus": 1})),
    ],
)
def test_machines_are_divided_among_workers(nodes, workers, use_gpus, expected):
    assert divide(nodes, workers, 2, use_gpus) == expected


@pytest.mark.parametrize(("visible", "chosen"), [({}, "1"), ({"CUDA_VISIBLE_DEVICES": "4,6"}, "6")])
def test_a_numbered_gpu_becomes_the_only_one_that_a_local_ray_sees(monkeypatch, visible, chosen):
    monkeypatch.setattr(os, "environ", dict(visible))
    cluster = Cluster("local", None, "model", "cuda:1", lambda model, device: device)
    assert (os.environ["CUDA_VISIBLE_DEVICES"], cluster._make_writer()) == (chosen, "cuda")
    with pytest.raises(InputError, match="pass --device cuda"):
        Cluster("auto", None, "model", "cuda:1", print)


def test_ray_is_told_to_upload_nothing_under_uv():
    script = (
        "from keywright.batch.cluster import Cluster; Cluster('auto', None, 'model', None, print); "
        "from ray._private.ray_constants import RAY_ENABLE_UV_RUN_RUNTIME_ENV as uploads; print(uploads)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def survey(job):
    """Each process of the job, with its title and its sockets."""
    found = []
    for process in (job, *job.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            found.append((process, " ".join(process.cmdline()), process.net_connections()))
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="finds Ray's workers by their titles")
def test_a_local_ray_stays_on_loopback_and_outlasts_a_killed_worker(tiny_folder, tmp_path):
    (tmp_path / "in.csv").write_text("id,keywords\n" + "".join(f"{number},cat\n" for number in range(32)))
    output = tmp_path / "out.jsonl"
    command = [sys.executable, "-m", "keywright", "batch", tmp_path / "in.csv", "-o", output, "-m", tiny_folder]
    command += [
        "--words",
        "4",
        "--beams",
        "2",
        "--together",
        "2",
        "--device",
        "cpu",
        "--ray",
        "local",
        "--workers",
        "2",
    ]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}) as job:
        try:
            working = []
            while job.poll() is None and not working:
                time.sleep(0.02)
                family = survey(job) if output.exists() else []
                working = [process for process, title, _ in family if "_Model.answer" in title]
            assert working, job.stderr.read()
            working[0].kill()
            err = job.communicate(timeout=300)[1]
        finally:
            if job.poll() is None:
                job.kill()

    assert (job.returncode, "a worker was lost" in err) == (0, True), err
    results = [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]
    assert [(result["id"], result["satisfied"]) for result in results] == [(str(number), True) for number in range(32)]
    sockets = [socket for *_, sockets in family for socket in sockets]
    hosts = {end.ip.removeprefix("::ffff:") for socket in sockets for end in (socket.laddr, socket.raddr) if end}
    assert hosts
    assert all(ip_address(host).is_loopback for host in hosts), hosts
    assert not any("dashboard.py" in title for _, title, _ in family)
