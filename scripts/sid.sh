# Unpack packages of Debian sid into a folder, without root and leaving the host untouched.
# The installers source this. DEBIAN_MIRROR overrides the mirror in apt's configuration.

installer=$(basename "$0" .sh)
die() { echo "$installer: $*" >&2; exit 1; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# Sets $dir to a folder that is empty, or that this installer has filled before.
claim_folder() {
  case "$1" in
    -*|"") die "usage: $0 DIR" ;;
    *[:\;]*) die "DIR must not contain ':' or ';'" ;;
  esac
  mkdir -p "$1"
  dir=$(cd "$1" && pwd -P)
  if [ -n "$(ls -A "$dir")" ] && [ ! -e "$dir/.$installer" ]; then
    die "$dir is not empty and was not made by this script"
  fi
  touch "$dir/.$installer"
}

# A private apt state with nothing installed, so that every dependency is fetched.
settings=(-o Dir::Etc::SourceList="$work/sources.list"
          -o Dir::Etc::SourceParts="$work/empty" -o Dir::Etc::PreferencesParts="$work/empty"
          -o Dir::State="$work" -o Dir::State::Lists="$work/lists"
          -o Dir::State::Status="$work/status" -o Dir::Cache="$work/cache"
          -o Acquire::Languages=none -o Acquire::Retries=3)

# Reads the packages' list of a suite, with any further options for apt. Fails if it is not to be had.
use_suite() {
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror=${DEBIAN_MIRROR:-}
  . "${OS_RELEASE:-/etc/os-release}"
  if [ -z "$mirror" ] && [ "${ID:-}" = debian ]; then
    # shellcheck disable=SC2016  # $(REPO_URI) is apt's syntax, not the shell's
    mirror=$(apt-get indextargets --no-release-info \
      --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages' |
      awk -v c="${VERSION_CODENAME:-sid}" '$2 == c && !seen++ { print $1 }')
  fi
  [ -n "$mirror" ] && [ -r "$keyring" ] || return 1
  mkdir -p "$work"/{lists/partial,cache/archives/partial,empty}
  : > "$work/status"
  echo "deb [signed-by=$keyring] $mirror $1 main" > "$work/sources.list"
  apt-get -qq "${settings[@]}" "${@:2}" update --error-on=any >&2
}

# Prints the version of a package in sid; nothing if sid is not to be had.
version_in_sid() {
  use_suite sid || return 0
  apt-cache "${settings[@]}" show "$1" | awk '$1 == "Version:" && !seen++ { print $2 }'
}

# Replaces $dir/root with these packages and all that they need. Call version_in_sid first.
unpack_from_sid() {
  apt-get -qq "${settings[@]}" install -y --download-only --no-install-recommends "$@"
  rm -rf "$dir/root" "$dir/unpacking"
  mkdir "$dir/unpacking"
  for deb in "$work"/cache/archives/*.deb; do dpkg-deb -x "$deb" "$dir/unpacking"; done
  mv "$dir/unpacking" "$dir/root"
}
