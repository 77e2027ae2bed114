#!/usr/bin/env bash
# Install vkd3d-compiler from Debian sid, as DIR/vkd3d-compiler. The tests hold our HLSL to it,
# since it refuses what FXC refuses. Debian 12's own reads no HLSL.
#
#   install-vkd3d.sh DIR
set -euo pipefail

# shellcheck source=sid.sh
. "$(dirname "$0")/sid.sh"
claim_folder "${1:-}"
version=$(version_in_sid vkd3d-compiler)
[ -n "$version" ] || die "cannot reach Debian sid; install debian-archive-keyring, and set DEBIAN_MIRROR"
unpack_from_sid vkd3d-compiler
cat > "$dir/vkd3d-compiler" <<'LAUNCHER'
#!/bin/sh
root=$(dirname "$0")/root
libraries=$root/usr/lib/$(uname -m)-linux-gnu
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries" "$root/usr/bin/vkd3d-compiler" "$@"
LAUNCHER
chmod +x "$dir/vkd3d-compiler"
echo "vkd3d $version"
