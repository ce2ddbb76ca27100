"""`--scheduler`, on a real cluster of separate processes; and Ctrl-C."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ANALYSES, near
from distributed import Client, LocalCluster
from test_streaming import PEOPLE, people, save

from reportgen import cluster, passes
from reportgen.data.readers import pieces

COUNTS = "data: people\nresponse: {count: count}\nmodels: {main: x + g}\n"
JSON = ("--formats", "json")


@pytest.fixture(scope="module")
def workers():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def tasks_done(client):
    return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def results(out, name="study"):
    found = json.loads(Path(out, name, "results.json").read_text(encoding="utf-8"))
    del found["provenance"]["results"]
    return found


def test_a_worker_that_is_killed_during_a_fit_changes_nothing(command, workers, monkeypatch):
    save(PEOPLE, "people")
    assert command("run", "study.yaml", "--out", "here", *JSON, study_yaml=COUNTS).exit_code == 0
    monkeypatch.setattr(pieces, "PART_ROWS", 700)
    killed, far_map = Path("killed").absolute(), passes.far_map

    def fatal_map(function, parts):
        """The first worker to be asked for a likelihood dies with the task in hand."""
        is_fit = "Likelihood.at" in function.args[0][0].summarize.__qualname__

        def fatal(part):
            if is_fit and not killed.exists():
                killed.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
            return function(part)

        return far_map(fatal, parts)

    monkeypatch.setattr(passes, "far_map", fatal_map)
    assert command("run", "study.yaml", "--scheduler", workers.scheduler.address, *JSON).exit_code == 0
    assert int(killed.read_text()) not in (os.getpid(), *workers.run(os.getpid).values())
    assert results("outputs") == near(results("here"), rel=1e-6, abs=1e-7)


@pytest.mark.parametrize(
    "spec",
    [
        COUNTS + "inference: {errors: {cluster: site}}\nsensitivity: {most: x < 1}\n",
        "data: people\nresponse: {event: y}\nmodels: {main: {terms: 'spline(x, 3) + g', link: probit}}\n",
        "data: people\nresponse: {nominal: g}\nmodels: {main: x}\ninference: {errors: robust}\n",
        "data: people\nresponse: {numeric: x}\nmodels: {main: {terms: g + y, select: backward}}\n",
    ],
)
def test_every_kind_of_pass_can_be_sent_to_a_worker(command, workers, spec):
    save(PEOPLE, "people")
    assert command("run", "study.yaml", "--out", "here", *JSON, study_yaml=spec).exit_code == 0
    assert command("run", "study.yaml", "--scheduler", workers.scheduler.address, *JSON).exit_code == 0
    assert results("outputs") == near(results("here"), rel=1e-6, abs=1e-7)


def test_resamples_and_simulations_are_drawn_alike_anywhere(command, workers):
    shutil.copy(ANALYSES / "data" / "crabs.csv", "crabs.csv")
    spec = """
data: crabs.csv
response: {event: satellites > 0}
models: {main: width + weight}
diagnostics: {validation: {bootstrap: 20}}
power: {again: {method: simulation, term: width, odds_ratio: 1.3, n: 150, runs: 100}}
"""
    assert command("run", "study.yaml", "--out", "here", *JSON, study_yaml=spec).exit_code == 0
    before = tasks_done(workers)
    assert command("run", "study.yaml", "--scheduler", workers.scheduler.address, *JSON).exit_code == 0
    assert tasks_done(workers) > before + 120
    assert results("outputs") == results("here")


def test_the_specs_of_a_folder_go_to_the_workers(command, workers):
    specs = [str(ANALYSES / f"{name}.yaml") for name in ("azt", "orings", "alligators")]
    before, out = tasks_done(workers), str(ANALYSES.parent / "outputs")
    ran = command(
        "check", *specs, "bad.yaml", "--out", out, "--scheduler", workers.scheduler.address, bad_yaml="a: 1"
    )
    assert (ran.exit_code, ran.output.count("agrees with"), tasks_done(workers) - before) == (2, 3, 5)


def test_a_worker_refuses_bad_data_in_the_same_words(command, workers):
    save(PEOPLE.assign(count=PEOPLE["count"].mask(PEOPLE.index == 2510, -1)), "people")
    here = command("run", "study.yaml", study_yaml=COUNTS)
    there = command("run", "study.yaml", "--scheduler", workers.scheduler.address)
    assert (there.exit_code, there.output) == (2, here.output)


def test_a_scheduler_that_does_not_answer_is_named(command, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        ran = command("run", "study.yaml", "--scheduler", address, study_yaml=COUNTS)
    assert (ran.exit_code, ran.output) == (2, f"--scheduler: no Dask scheduler answers at {address}.\n")


@pytest.mark.parametrize("during", ["analysis.validation.skill", "engine.profile.maximize"])
def test_ctrl_c_ends_work_that_would_go_on_for_ever(tmp_path, during):
    """A step of the work says that it has begun, and then repeats itself."""
    people(200_000).to_parquet(tmp_path / "people.parquet")
    spec = "data: people.parquet\nresponse: {event: y}\nmodels: {main: x}\n"
    (tmp_path / "study.yaml").write_text(spec + "diagnostics: {validation: {bootstrap: 10}}\n")
    module, _, name = f"reportgen.{during}".rpartition(".")
    script = f"""
import {module} as module, reportgen.cli
step = module.{name}
def endless(*arguments, **options):
    print(flush=True)
    while True:
        step(*arguments, **options)
module.{name} = endless
reportgen.cli.main()
"""
    run = [sys.executable, "-c", script, "run", "study.yaml"]
    with subprocess.Popen(run, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
        finally:
            process.kill()
    assert not (tmp_path / "outputs").exists()
