import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import askgraph

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASKGRAPH_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def space_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    askgraph.index(EXAMPLES / "solar_system.ttl", folder)
    return folder


@pytest.fixture(scope="session")
def space(space_index):
    return askgraph.load(space_index)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **environment):
        command = [sys.executable, "-m", "askgraph", *map(str, arguments)]
        env = os.environ | {name: str(value) for name, value in environment.items()}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, check=False)

    return run
