#!/usr/bin/env bash
# Builds the release archive for the Rust target $1, or for this machine, and its checksum, in target/archives.
# It runs the binary to get the completions, so another processor needs CARGO_TARGET_*_LINKER and _RUNNER.
set -euo pipefail
cd "$(dirname "$0")/.."

export CARGO_TARGET_DIR=target
target=${1:-$(rustc --print host-tuple)}
name="tfsift-$(cargo pkgid | sed 's/.*[#@]//')-$target"
# macOS allows no static binary.
[[ $target == *-apple-* ]] || export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
tfsift() { cargo run --quiet --release --locked --target "$target" -- "$@"; }

folder="target/archives/$name"
rm -rf "$folder"*
mkdir -p "$folder/completions"
cargo build --release --locked --target "$target"
cp "target/$target/release/tfsift$([[ $target != *-windows-* ]] || echo .exe)" "$folder"
tfsift man >"$folder/tfsift.1"
for file in bash:tfsift.bash zsh:_tfsift fish:tfsift.fish powershell:tfsift.ps1 elvish:tfsift.elv; do
    tfsift completions "${file%:*}" >"$folder/completions/${file#*:}"
done
cp LICENSE "$folder"

cd target/archives
if [[ $target == *-windows-* ]]; then
    archive="$name.zip"
    7z a "$archive" "$name" >/dev/null
else
    archive="$name.tar.gz"
    tar -czf "$archive" "$name"
fi
rm -r "$name"
# Some versions of macOS have only shasum.
{ sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive"; } >"$archive.sha256"
echo "target/archives/$archive"
