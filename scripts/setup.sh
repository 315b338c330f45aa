# shellcheck shell=bash disable=SC2034
# Shared by the other scripts: installs what is missing and builds. All chatter goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

mapfile -t build_packages <"$root/cmake/debian-packages.txt"
test_packages=(libopenmpi-dev libgtest-dev libgmock-dev libsvm-tools libgif-dev libpng-dev poppler-utils)

# need_packages NAME... installs those Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    [[ -e $root/build/build.ninja ]] ||
      echo "This is not Debian. If the build fails, install your system's own: $*" >&2
    return
  fi
  local installed name missing=() as_root=()
  installed=$(dpkg-query -W -f='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for name in "$@"; do
    [[ $'\n'$installed == *$'\n'"$name installed"* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing these Debian packages, which takes about a minute: ${missing[*]}" >&2
  {
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null
}

# build PRESET [TARGET [OPTION...]] builds what is stale, and is silent if nothing is. The OPTIONs go to
# CMake if the folder is new. They may leave parts out, which a later call without them puts back.
build() {
  local preset=$1 target=${2:-all} options=("${@:3}") folder=$root/build
  [[ $preset == release ]] || folder+=/$preset
  mkdir -p "$folder"
  (
    cd "$root" || exit
    flock 9
    if [[ ! -e $folder/build.ninja ]]; then
      ((${#options[@]} == 0)) || touch "$folder/.partial"
      cmake --preset "$preset" --log-level=WARNING "${options[@]}" >/dev/null || exit
    elif [[ -e $folder/.partial && ${#options[@]} == 0 ]]; then
      cmake --preset "$preset" --log-level=WARNING -U 'WORKINGS_*' >/dev/null || exit
      rm "$folder/.partial"
    fi
    ninja -C "$folder" -j "$(nproc)" "$target" 2>&1 |
      sed -uE '/^ninja: (no work|Entering)|Re-checking globbed|^-- /d'
  ) >&2 </dev/null 9>"$folder/.lock"
}

# need_python FOLDER REQUIREMENTS makes a virtual environment, again whenever the list changes.
need_python() {
  cmp -s "$2" "$1/requirements.txt" && return
  need_packages python3-venv ca-certificates
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --requirement "$2" >&2
  cp "$2" "$1/requirements.txt"
}

find_conda() {
  type -P micromamba || type -P mamba || type -P conda ||
    { echo "Some compilers come from conda-forge, and micromamba, mamba and conda are all missing." >&2 && false; }
}

# need_conda FOLDER PACKAGE... makes an environment of conda-forge's packages.
need_conda() {
  [[ -e $1/installed ]] && return
  local conda
  conda=$(find_conda) || return
  echo "Installing from conda-forge into $1: ${*:2}" >&2
  rm -rf "$1"
  "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2 </dev/null &&
    touch "$1/installed"
}

# need_emscripten puts emcc on the path, which takes 2 GB. Debian 12's own is too old for C++20's
# ranges, and its Highway has no doubles on WebAssembly.
need_emscripten() {
  need_conda "$root/build/emscripten" emscripten=4.0.9 libhwy=1.4 && PATH=$root/build/emscripten/bin:$PATH
}

# need_sources unpacks the source packages that cmake/libraries_from_source.cmake compiles, without
# changing the system's own lists.
need_sources() {
  local folder=$root/build/sources draft=$root/build/sources.part
  local names=(expat fmtlib libcsv libxlsxwriter libzip onetbb utf8proc zlib)
  [[ -d $folder ]] && return
  need_packages dpkg-dev || return
  rm -rf "$draft"
  mkdir -p "$draft/lists/partial"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$draft/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$draft/lists" -o Dir::Cache="$draft" -o APT::Sandbox::User=root)
  # shellcheck disable=SC1091,SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    "Release: $(source /etc/os-release && echo "$VERSION_CODENAME")" | sort -u >"$draft/sources.list"
  (cd "$draft" && "${apt[@]}" update && "${apt[@]}" source "${names[@]}") >/dev/null && mv "$draft" "$folder"
}

# build_playground compiles the engine to WebAssembly, and puts it where the program looks for it.
build_playground() (
  local folder=$root/build/webassembly
  need_emscripten || exit
  need_sources || exit
  [[ -e $folder/engine.wasm ]] ||
    echo "Compiling the playground's engine for its first use. This takes about 5 minutes on two cores." >&2
  CMAKE_TOOLCHAIN_FILE=$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake build webassembly engine &&
    cmake --install "$folder" --prefix "$root/build" >/dev/null
)
