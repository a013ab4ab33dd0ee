# Sourced by the other scripts. Each need_* function finds one requirement, or says so and installs it.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
PATH="$PWD/target/node/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
export BUILT=${CARGO_TARGET_DIR:-$PWD/target}
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
is_debian() { has apt-get && has dpkg-query; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$1" ]; }

need_packages() {
  local package missing=() sudo=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    has sudo || fail "As root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing with apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_webview() {
  if is_debian; then
    need_packages build-essential pkg-config libwebkit2gtk-4.1-dev
  elif [ "${OS:-}" = Windows_NT ]; then
    : # Rust's own installer asks for the C++ build tools, and WebView2 is part of the system.
  elif ! has cc; then
    fail "Install a C compiler (macOS: xcode-select --install)."
  elif [ "$(uname)" = Linux ] && ! pkg-config --exists webkit2gtk-4.1; then
    fail "Install pkg-config and WebKitGTK 4.1 with its headers (Fedora: webkit2gtk4.1-devel; Arch: webkit2gtk-4.1)."
  fi
}

# What the tests need to drive the window without a screen.
need_test_display() {
  if is_debian; then
    need_packages xvfb xauth dbus webkit2gtk-driver xdotool xdg-utils desktop-file-utils fonts-dejavu-core procps openssl
  elif ! { has Xvfb && has dbus-run-session && has WebKitWebDriver && has xdotool && has xdg-open; }; then
    fail "The window's tests need Linux with Xvfb, D-Bus, WebKitWebDriver, xdotool and xdg-utils. Install them."
  fi
}

# The tests of saved keys run a Secret Service of their own.
need_key_store() {
  if is_debian; then
    need_packages gnome-keyring
  elif ! has gnome-keyring-daemon; then
    fail "The tests of saved keys need GNOME Keyring. Install it."
  fi
}

need_rust() {
  local wanted
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  if ! has cargo; then
    is_debian || fail "Install Rust $wanted or later: https://rustup.rs"
    need_packages curl ca-certificates
    say "Installing Rust with rustup, in ${CARGO_HOME:-$HOME/.cargo}"
    curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path
  fi
  at_least "$wanted" "$(cargo --version | cut -d ' ' -f 2)" ||
    fail "$(cargo --version) is too old. Get Rust $wanted or later with \`rustup update\`, or from https://rustup.rs."
}

need_rust_linters() {
  if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then return; fi
  has rustup || fail "Install rustfmt and clippy."
  say "Installing with rustup: rustfmt clippy"
  rustup component add rustfmt clippy
}

need_node() {
  local site=https://nodejs.org/dist/latest-v22.x machine sum archive
  if has node && has npm && at_least v20.19 "$(node --version)"; then return; fi
  is_debian || fail "Install Node.js 20.19 or later, with npm: https://nodejs.org"
  need_packages curl ca-certificates
  say "Node.js is missing or older than 20.19, as it is in many releases of Debian and Ubuntu."
  say "Installing Node.js 22 from nodejs.org in target/node, for these scripts alone"
  machine=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  read -r sum archive < <(curl -fsS "$site/SHASUMS256.txt" | grep "linux-$machine.tar.gz$") ||
    fail "Cannot download Node.js for $machine. Install version 20.19 or later, with npm."
  mkdir -p target/node
  curl -fsS -o "target/$archive" "$site/$archive"
  echo "$sum  target/$archive" | sha256sum --check --quiet
  tar -xzf "target/$archive" -C target/node --strip-components 1
  rm "target/$archive"
  hash -r
}

need_npm_packages() {
  local folder
  for folder in "$@"; do
    if [ "$folder/package-lock.json" -nt "$folder/node_modules/.package-lock.json" ]; then
      say "Installing the npm packages of $folder/package.json"
      (cd "$folder" && npm ci --include=dev --loglevel=error)
    fi
  done
}

find_browser() {
  local name path
  for name in "${WEBMCP_BROWSER:-}" chromium google-chrome chromium-browser microsoft-edge brave-browser \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    path=$(command -v "$name") || continue
    # Ubuntu's Chromium is a snap, or a small script that starts one.
    if [[ $path == /snap/* ]] || grep -qsI /snap/bin "$path"; then continue; fi
    export WEBMCP_BROWSER=$path
    return 0
  done
  return 1
}

# Sets WEBMCP_BROWSER. With no browser to be had, it says what to install and fails.
need_browser() {
  if find_browser; then return; fi
  if grep -qsi ubuntu /etc/os-release; then
    say "Ubuntu's Chromium is a snap, which cannot read a profile in a hidden or temporary folder."
  elif is_debian; then
    need_packages chromium && find_browser && return
  fi
  say "Install Chrome, Edge or Brave 150 or later from its maker, or set WEBMCP_BROWSER to such a browser."
  return 1
}

# Sets OLDER_BROWSER to the oldest Chromium that we support, unpacked from Debian's archive beside the installed one.
# It says so and fails where that version is not to be had.
need_older_browser() {
  local major=150 version folder=$BUILT/chromium-150
  OLDER_BROWSER=${WEBMCP_OLDER_BROWSER:-$folder/usr/lib/chromium/chromium}
  if [ -x "$OLDER_BROWSER" ]; then return; fi
  find_version() { apt-cache madison chromium | awk -v start="$major." 'index($3, start) == 1 { print $3; exit }'; }
  if is_debian && [ "$(id -u)" = 0 ] && [ -z "$(find_version)" ]; then apt-get update -qq; fi
  if ! is_debian || ! version=$(find_version) || [ -z "$version" ]; then
    say "Chromium $major is not in this system's package archive. WEBMCP_OLDER_BROWSER can name one."
    return 1
  fi
  # The installed version brings the libraries that this one needs.
  need_packages chromium
  say "Unpacking Chromium $version in $folder"
  rm -rf "$folder" "$folder.part"
  mkdir -p "$folder.part"
  (cd "$folder.part" && apt-get download -qq "chromium=$version" "chromium-common=$version" &&
    for package in *.deb; do dpkg-deb -x "$package" . && rm "$package" || exit; done) || fail "Cannot download Chromium $major."
  mv "$folder.part" "$folder"
}

# Sets IN_NAMESPACE to a command prefix under which a tmpfs can be mounted. Its mounts end with its processes, however
# those end. It says so and fails where there is none.
need_mount_namespace() {
  IN_NAMESPACE=(unshare --mount)
  [ "$(id -u)" = 0 ] || IN_NAMESPACE+=(--map-root-user)
  if "${IN_NAMESPACE[@]}" mount -t tmpfs tmpfs scripts 2>/dev/null; then return; fi
  say "Cannot mount a tmpfs. That takes Linux, and either root with the right to mount or user namespaces."
  return 1
}

# Always the whole workspace: one package alone has other features, and would compile the dependencies again.
build_release() {
  need_webview
  need_rust
  need_node
  need_npm_packages ui
  say "Building the window and the CLI, in $BUILT/release"
  cargo build --locked --release --workspace
}
