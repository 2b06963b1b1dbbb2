# shellcheck shell=bash
# What scripts/integration offers to the files in scripts/servers.

fail() {
  echo "integration: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# debian installs the packages that are missing. Their services are neither started nor enabled.
debian() (
  exec 9>"$cache/../debian.lock"
  flock 9
  missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "installing ${missing[*]}"
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'as_root rm -f $policy' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
    as_root chmod +x $policy
  fi
  apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  add=("${apt[@]}" install --no-install-recommends "${missing[@]}")
  "${add[@]}" >/dev/null || { "${apt[@]}" update && "${add[@]}" >/dev/null; }
  if command -v systemctl >/dev/null; then
    for unit in $(dpkg -L "${missing[@]}" | sed -nE 's,.*/systemd/system/([^/@]+\.(service|socket))$,\1,p'); do
      as_root systemctl --quiet --no-reload disable "$unit"
    done
  fi
)

# fetch runs a command that fills $cache, unless the same command has succeeded since the server's files changed.
fetch() {
  local stamp
  stamp=$(echo "${*//$scripts/}" | cat - "$files"/* 2>/dev/null | cksum) || true
  [[ $(cat "$cache.stamp" 2>/dev/null) == "$stamp" && -n $(ls -A "$cache") ]] && return
  command -v "$1" >/dev/null || fail "$server needs $1, which is not on PATH"
  echo "installing $server"
  rm -rf "$cache" "$cache.stamp"
  "$@"
  echo "$stamp" >"$cache.stamp"
}

# conda_forge installs packages into $cache/bin.
conda_forge() { fetch micromamba create --yes --quiet --prefix "$cache" --channel conda-forge "$@"; }

# setting NAME COMMAND... prints a setting, which COMMAND makes the first time.
setting() {
  [[ -s $1 ]] || "${@:2}" >"$1"
  cat "$1"
}

# port [NAME] and secret NAME print a setting that stays the same when the server starts again.
port() { setting "${1:-port}" free_port; }
secret() { (umask 077 && setting "$1" random_text); }

random_text() { head -c 24 /dev/urandom | od -An -tx1 | tr -d ' \n'; }

# free_port stays below the range that the kernel gives to clients.
free_port() {
  local n
  while n=$((10000 + SRANDOM % 22000)); in_use $n || grep -qsx $n "$WEIR_TEST_DIR"/*/*port; do :; done
  echo $n
}

in_use() { grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") " /proc/net/tcp /proc/net/tcp6; }
listening() { grep -qsE ":$(printf %04X "$(<port)") 0+:0000 0A " /proc/net/tcp /proc/net/tcp6; }

# daemon runs a server in a session of its own, so that it outlives the start subcommand.
daemon() {
  setsid "$@" </dev/null >>log 2>&1 &
  echo $! >pid
  start_time >started
}

# start_time tells the server from a later process with the same id. It prints nothing for one that has ended.
start_time() { sed 's/.*) //' "/proc/$(<pid)/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }' || true; }

running() { [[ -f pid && -s started && $(start_time) == "$(<started)" ]]; }

# A server that hands out files runs as an account that owns nothing else.
account=$(if ((EUID == 0)); then echo nobody; else id -un; fi)

# unprivileged_daemon gives the server's directory to $account, and runs the server as that account.
unprivileged_daemon() {
  local drop=()
  if ((EUID == 0)); then
    chown -R "$account" .
    drop=(setpriv --reuid="$account" --regid="$(id -g "$account")" --clear-groups)
  fi
  daemon "${drop[@]}" "$@"
}
