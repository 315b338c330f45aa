"""Runs what each page shows, from top to bottom, in a folder of its own."""

import gzip
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from sklearn.datasets import dump_svmlight_file, load_digits, load_iris

import workings as w
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These are how the tests come to be running, and test_packages.py tries their results.
SETS_UP = re.compile(r"scripts/(test|package)")
ON_THIS_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    """Those in blocks, and those in tables that have no placeholder."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    for row in re.findall(r"^\|.*", page.read_text(), re.MULTILINE):
        lines += re.findall(r"`(workings (?:lesson|exercise|mark)\b[^`A-Z]*)`", row)
    return [line for line in lines if line and not SETS_UP.search(line)]


def pages_with(find):
    return pytest.mark.parametrize("page", [*filter(find, PAGES)], ids=lambda page: page.name)


@pytest.fixture
def run(tmp_path):
    """In a checkout's likeness, with the reader's own files that the pages speak of."""
    for name in ("examples", "build", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "bin").mkdir()
    (tmp_path / "class.csv").write_text("name\nStudent 1\nStudent 2\n")
    (tmp_path / "handed-in").symlink_to("week3/sheets")
    iris, (pixels, digits) = load_iris(return_X_y=True), load_digits(return_X_y=True)
    for name in ("train", "test"):
        dump_svmlight_file(*iris, str(tmp_path / name), zero_based=False)
    np.savetxt(tmp_path / "digits.csv", np.column_stack([pixels, digits])[:200], "%d", ",")
    for name, array in (("images", pixels[:200].reshape(-1, 8, 8)), ("labels", digits[:200])):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        content = header + array.astype(np.uint8).tobytes()
        (tmp_path / f"train-{name}.gz").write_bytes(gzip.compress(content))
    species = load_iris().target_names[iris[1]]
    w.LogisticRegression(max_iter=1000).fit(iris[0], species).save(tmp_path / "iris.safetensors")
    path = os.pathsep.join(map(str, [tmp_path / "bin", ROOT / "build", os.environ["PATH"]]))

    def run_it(*command):
        # scripts/run may build, which needs the real home and its caches.
        home = {} if "scripts/run" in command[-1] else {"HOME": str(tmp_path)}
        shared = {"PATH": path, "HF_HUB_CACHE": HF_HUB_CACHE}
        environment = os.environ | ON_THIS_MACHINE | shared | home
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        return done.stdout

    return run_it


@pages_with(lambda page: commands(page) or blocks(page, "python"))
def test_its_commands_and_python_work(page, run):
    for line in commands(page):
        run("bash", "-ec", line)
    if code := "\n".join(blocks(page, "python")):
        in_process = "processes=False, dashboard_address=None"
        run(sys.executable, "-c", code.replace('"tcp://HOST:8786"', in_process))


@pages_with(lambda page: blocks(page, "console"))
def test_a_session_prints_what_it_shows(page, run, tmp_path):
    (tmp_path / "model.json").write_text(blocks(page, "json")[0])
    for block in blocks(page, "console"):
        line, printed = block.removeprefix("$ ").split("\n", 1)
        assert run("bash", "-ec", line) == printed


@pages_with(lambda page: blocks(page, "cpp"))
def test_its_cpp_works(page, run, tmp_path):
    includes, body = blocks(page, "cpp")[0].split("\n\n", 1)
    (tmp_path / "main.cpp").write_text(f"{includes}\nint main() {{\n{body}}}\n")
    library = f"-L{ROOT}/build/src -Wl,-rpath,{ROOT}/build/src -lworkings"
    assert (
        run("bash", "-ec", f"g++ -std=c++20 -I{ROOT}/include main.cpp {library}; ./a.out")
        == "setosa"
    )


@pages_with(lambda page: True)
def test_no_command_hides_in_a_block_that_is_not_run(page):
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.DOTALL):
        assert language or not re.search(r"^(\$ |workings )", text, re.MULTILINE)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
