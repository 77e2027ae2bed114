#!/usr/bin/env bash
# Install what shadergen needs, and only what is missing: apt's packages, Godot 4, the GPU compilers
# and .venv.
#
#   setup.sh [--demo | --dev]     only what the default targets need; or what the tests need, too
set -euo pipefail
cd "$(dirname "$0")/.."

# The extra `opengl` is moderngl, which has no wheel for Linux on Arm, so pip compiles it there.
packages=(python3 python3-venv python3-dev g++ glslang-tools
          libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers xvfb)
extras=opengl,images
if [ "${1:-}" != --demo ]; then
  packages+=(mono-mcs mono-runtime)
  command -v node >/dev/null || packages+=(nodejs)
fi
if [ "${1:-}" = --dev ]; then
  packages+=(spirv-cross spirv-tools qt6-shader-baker cmake ninja-build make git ffmpeg firefox-esr neovim
             chromium-headless-shell libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1
             libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0)
  command -v npm >/dev/null || packages+=(npm)
  extras+=,dev
fi

apt_install() {
  local sudo=()
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

has_godot() {
  for program; do
    [[ $("$program" --version --headless 2>/dev/null) =~ ^4\.([4-9]|[1-9][0-9])\. ]] && return 0
  done
  return 1
}

if command -v apt-get >/dev/null; then
  data=${XDG_DATA_HOME:-$HOME/.local/share}/shadergen
  godot=$data/godot
  missing=()
  for package in "${packages[@]}"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  needs_godot=false needs_compilers=false needs_vkd3d=false
  [ -n "${GODOT:-}" ] || has_godot godot4 godot "$godot/godot" || needs_godot=true
  [ "${1:-}" = --demo ] || [ -d "${SHADERGEN_GPU_COMPILERS:-$data/gpu-compilers}/root" ] || needs_compilers=true
  [ "${1:-}" != --dev ] || [ -x "$data/vkd3d/vkd3d-compiler" ] || needs_vkd3d=true
  # These come from sid, which needs the current keys.
  if { $needs_godot || $needs_compilers || $needs_vkd3d; } && grep -qx ID=debian /etc/os-release; then
    missing+=(debian-archive-keyring)
  fi
  [ ${#missing[@]} -eq 0 ] || apt_install "${missing[@]}"
  if $needs_godot; then bash scripts/install-godot.sh "$godot"; fi
  if $needs_vkd3d; then bash scripts/install-vkd3d.sh "$data/vkd3d"; fi
  if $needs_compilers; then
    bash scripts/install-gpu-compilers.sh || echo "Without them, 'shadergen cost' and budgets fail." >&2
  fi
else
  echo "There is no apt here: '.venv/bin/shadergen doctor' will say what to install." >&2
fi

python3 -c 'import sys; sys.version_info >= (3, 11) or sys.exit("shadergen needs Python 3.11")'
[ -x .venv/bin/pip ] || python3 -m venv .venv
stamp=".venv/installed${1:-}"
if [ ! "$stamp" -nt pyproject.toml ]; then
  .venv/bin/pip install --quiet --disable-pip-version-check --editable ".[$extras]"
  touch "$stamp"
fi
if [ "${1:-}" = --dev ] && [ -n "${data:-}" ] && [ ! "$data/wine/python" -nt pyproject.toml ]; then
  bash scripts/install-wine.sh "$data/wine"
fi
# pip leaves an editable package uncompiled, and PYTHONDONTWRITEBYTECODE would keep it so.
.venv/bin/python -m compileall -q shadergen
if [ "${1:-}" = --dev ] && [ ! tests/node_modules/.package-lock.json -nt tests/package.json ]; then
  npm install --silent --no-audit --no-fund --no-package-lock --prefix tests
fi
