#!/usr/bin/env bash
# Install Windows' x86-64 CPython under Wine, as DIR/python, with shadergen's dependencies. On
# Arm, box64 runs Wine. It needs micromamba, and takes 1.8 GB.
#
#   install-wine.sh DIR
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=sid.sh
. "$checkout/scripts/sid.sh"
claim_folder "${1:-}"
command -v micromamba >/dev/null || die "install micromamba, which fetches Windows' Python from conda-forge"
cd "$dir"
rm -rf amd64 arm64 prefix python

# Debian 12's Wine is too old for this Python, so these come from Debian 13, without what they need.
unpack() {
  local architecture=(-o APT::Architecture="$1" -o APT::Architectures::="$1") folder=$dir/$1
  shift
  use_suite trixie "${architecture[@]}" || die "cannot reach Debian 13; set DEBIAN_MIRROR"
  (cd "$work/cache/archives" && apt-get -qq "${settings[@]}" "${architecture[@]}" -o APT::Sandbox::User=root download "$@")
  for deb in "$work"/cache/archives/*.deb; do dpkg-deb -x "$deb" "$folder" && rm "$deb"; done
}
host=$(dpkg --print-architecture)
unpack amd64 wine64 wine libwine libgcc-s1 libunwind8 liblzma5 libz-mingw-w64
unpack "$host" libc6 patchelf
mv amd64/usr/lib/wine/wineserver64 amd64/usr/lib/wine/wineserver # Debian's script has fixed paths
ln -s . amd64/usr/share/wine/wine                                # where the server looks for nls/
install -D -t prefix/drive_c/windows/system32 amd64/usr/x86_64-w64-mingw32/lib/zlib1.dll

# What the kernel starts needs Debian 13's libc. It still draws with the host's own Mesa.
emulator='' programs=(amd64/usr/lib/wine/{wine64,wineserver})
if [ "$host" != amd64 ]; then
  unpack "$host" box64
  emulator=$dir/$host/usr/bin/box64 programs=("$dir/$host/usr/bin/box64")
fi
libraries=$dir/$host/usr/lib/$(uname -m)-linux-gnu
loader=$(echo "$libraries"/ld-linux-*.so.?)
for program in "${programs[@]}"; do
  # In a single call, patchelf leaves box64 broken.
  "$loader" --library-path "$libraries" "$host/usr/bin/patchelf" --force-rpath \
    --set-rpath "$libraries:/usr/lib/$(uname -m)-linux-gnu" "$program"
  "$loader" --library-path "$libraries" "$host/usr/bin/patchelf" --set-interpreter "$loader" "$program"
done

cat > wine <<LAUNCHER
#!/bin/sh
# Wine's own ucrtbase lacks a function that NumPy needs. This Python brings Microsoft's.
export WINEPREFIX="$dir/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b"
export BOX64_NOBANNER=1 BOX64_LOG=0 BOX64_LD_LIBRARY_PATH="$dir/amd64/usr/lib/x86_64-linux-gnu" LANG=C.UTF-8
export WGPU_BACKEND_TYPE=Vulkan # left to choose, wgpu gets no device here
program=\$1
shift
exec ${emulator:+"\"$emulator\""} "$dir/amd64/usr/lib/wine/\$program" "\$@"
LAUNCHER
chmod +x wine
./wine wine64 wineboot --init < /dev/null > wineboot.log 2>&1
./wine wineserver -k || true

packages=prefix/drive_c/py/Lib/site-packages
micromamba create -y -q -r "$work/mamba" -p "$dir/prefix/drive_c/py" --platform win-64 -c conda-forge python=3.13
# pip evaluates environment markers for this system, even with --platform. So ours are evaluated
# here, for Windows, and colorama, which click needs on Windows, is named below.
"$checkout/.venv/bin/python" - "$checkout/pyproject.toml" > "$work/requirements.txt" <<'PYTHON'
import pathlib, sys, tomllib
from packaging.requirements import Requirement

windows = {"sys_platform": "win32", "platform_machine": "AMD64", "python_version": "3.13"}
project = tomllib.loads(pathlib.Path(sys.argv[1]).read_text("utf-8"))["project"]
for each in map(Requirement, project["dependencies"]):
    if not each.marker or each.marker.evaluate(windows):
        print(f"{each.name}{each.specifier}")
PYTHON
"$checkout/.venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --only-binary :all: \
  --platform win_amd64 --python-version 3.13 --target "$packages" -r "$work/requirements.txt" colorama
printf '#!/bin/sh\nexec "%s/wine" wine64 "C:\\py\\python.exe" "$@"\n' "$dir" > python
chmod +x python
echo "Wine and Windows' Python"
