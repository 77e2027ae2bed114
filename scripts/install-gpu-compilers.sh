#!/usr/bin/env bash
# Install the compilers that `shadergen cost` asks: Mesa's Vulkan drivers from Debian sid, and the
# stand-in devices that let them start without a GPU.
#
#   install-gpu-compilers.sh [DIR]     by default, where shadergen looks for them
#
# It needs apt and a current debian-archive-keyring; outside Debian, also DEBIAN_MIRROR.
set -euo pipefail

# shellcheck source=sid.sh
. "$(dirname "$0")/sid.sh"
claim_folder "${1:-${SHADERGEN_GPU_COMPILERS:-${XDG_DATA_HOME:-$HOME/.local/share}/shadergen/gpu-compilers}}"
version=$(version_in_sid mesa-drm-shim)
[ -n "$version" ] || die "cannot reach Debian sid; install debian-archive-keyring, and set DEBIAN_MIRROR"
unpack_from_sid mesa-drm-shim mesa-vulkan-drivers libvulkan1
echo "Mesa $version"
