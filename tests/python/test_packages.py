"""What scripts/package and `cmake --install` make, used from outside the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import workings
from conftest import PENGUINS, ROOT


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def train_predict_explain(program, folder):
    run(program, "train", PENGUINS, "--target=species", "-o", "model", cwd=folder)
    assert run(program, "predict", "model", PENGUINS, cwd=folder).startswith("prediction\nAdelie")
    run(program, "explain", "model", PENGUINS, "--row=1", "-o", "why.png", cwd=folder)
    assert (folder / "why.png").stat().st_size > 20_000
    run(program, "playground", cwd=folder)
    assert (folder / "playground.html").stat().st_size > 1_000_000


def test_the_wheel_brings_the_command_and_loads_cairo_only_to_draw(tmp_path):
    train_predict_explain(Path(sys.executable).with_name("workings"), tmp_path)
    home = Path(workings.__file__).parents[1]
    assert (home / "workings/py.typed").exists()
    (plugin,) = (home / "workings/lib/workings").glob("*.so*")
    for binary in (workings._engine.__file__, home / "workings/workings", plugin):
        libraries = run("ldd", binary, cwd=tmp_path)
        assert ("libcairo" in libraries) == (binary == plugin)


def test_pip_stops_at_once_with_the_command_that_installs_what_is_missing(tmp_path):
    hidden = ["-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON"]
    done = subprocess.run(["cmake", ROOT, "-B", tmp_path, *hidden], capture_output=True, text=True)
    assert done.returncode != 0
    assert "without these: hwy, TBB" in " ".join(done.stderr.split())
    assert re.search(r"sudo apt-get install .* libhwy-dev libtbb-dev .* python3-dev", done.stderr)


def test_the_deb_holds_the_command_and_names_what_it_needs(tmp_path):
    (deb,) = (ROOT / "build/dist").glob("*.deb")
    run("dpkg-deb", "--extract", deb, ".", cwd=tmp_path)
    train_predict_explain(tmp_path / "usr/bin/workings", tmp_path)
    needs = run("dpkg-deb", "--field", deb, "Depends", cwd=tmp_path)
    assert {"libtbb12", "libcairo2", "fonts-wqy-microhei"} <= set(re.split("[ ,]", needs))


def test_the_example_builds_against_the_installed_tree(tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", "tree", cwd=tmp_path)
    example = tmp_path / "tree/share/doc/workings/examples/embed"
    run(
        "cmake", example, "-B", "b", "-GNinja", f"-DCMAKE_PREFIX_PATH={tmp_path}/tree", cwd=tmp_path
    )
    run("cmake", "--build", "b", cwd=tmp_path)
    assert run("b/penguins", PENGUINS, "model", cwd=tmp_path).startswith("Gentoo\n")
    (library,) = (tmp_path / "tree").rglob("libworkings.so")
    names = run("nm", "--dynamic", "--defined-only", "--demangle", library, cwd=tmp_path)
    assert set(re.findall(r" T (workings::\w+)", names)) == {"workings::v1"}
