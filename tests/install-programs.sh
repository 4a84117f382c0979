#!/bin/sh
# Installs the programs that the tests run or, without the right to, names them.
# With the argument `wine`, it installs only those of `make test-windows`.
set -eu

missing="" extras=""

# Each argument is a program, a colon, and the package that has it.
need() {
  for pair; do
    command -v "${pair%:*}" >/dev/null || missing="$missing ${pair#*:}"
  done
}

need doxygen:doxygen dot:graphviz
if [ "${1:-}" = wine ]; then
  target=test-windows
  command -v wine >/dev/null || missing="$missing wine wine64"
else
  target=test
  need git:git g++:g++ clang:clang cmake:cmake rsvg-convert:librsvg2-bin meson:meson ninja:ninja-build bear:bear \
    pdftotext:poppler-utils arm-none-eabi-gcc:gcc-arm-none-eabi
  [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
    command -v google-chrome >/dev/null || missing="$missing chromium"
  # CairoSVG loads the first, and Firefox the next two. The theme's one test is skipped where it is not packaged.
  for package in libcairo2 libgtk-3-0 libasound2 doxygen-awesome-css fonts-dejavu-core; do
    # Newer releases add t64 to the names of some libraries.
    dpkg-query --show --showformat '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q "ok installed" ||
      extras="$extras $package"
  done
fi

if [ "$(id -u)" = 0 ]; then as_root=""; elif sudo -n true 2>/dev/null; then as_root="sudo"; else as_root="no"; fi

install() {
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

if [ -n "$missing$extras" ] && [ "$as_root" != no ] && command -v apt-get >/dev/null; then
  echo "Installing:$missing$extras"
  $as_root apt-get update -qq
  # shellcheck disable=SC2086
  install $missing
  for package in $extras; do
    install "$package" 2>/dev/null || install "${package}t64" || echo "Going on without $package." >&2
  done
elif [ -n "$missing" ]; then
  echo "The tests need these programs:$missing. Install them, then run make $target again." >&2
  exit 1
fi

[ "$target" = test ] || exit 0

# Without these, the tests use recorded output of Doxygen 1.18, and skip actionlint and Firefox.
from_conda_forge() {
  folder=$1 program=$2
  shift 2
  [ ! -x "$folder/bin/$program" ] && command -v micromamba >/dev/null || return 0
  echo "Installing: $*, into $folder"
  micromamba create --quiet --yes --prefix "$PWD/$folder" --channel conda-forge "$@" ||
    echo "That failed; going on without them." >&2
}
from_conda_forge .venv/programs actionlint doxygen=1.18.0 actionlint
from_conda_forge .venv/firefox geckodriver firefox geckodriver
