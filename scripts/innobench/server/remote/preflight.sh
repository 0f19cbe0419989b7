#!/bin/sh
# Runs on the server's host before anything is copied there. It changes nothing.

fact() {
  printf 'innobench-fact %s=%s\n' "$1" "$2"
}

# Nix's installer adds these to the PATH of login shells only.
PATH=$PATH:$HOME/.nix-profile/bin:/nix/var/nix/profiles/default/bin:/run/current-system/sw/bin

fact system "$(uname -s) $(uname -m)"
fact uid "$(id -u)"
fact user "$(id -un)"
fact groups "$(id -Gn)"
fact connection "${SSH_CONNECTION:-}"
fact nix_store "$(command -v nix-store)"

if [ -w /nix/var/nix/db ]; then
  fact store own
elif nix-store --store daemon --check-validity --print-invalid "/nix/store/$(printf %032d 0)-any" >/dev/null 2>&1; then
  fact store daemon
fi

# Only the system's own file counts for the daemon, so the user's is left out. Nix before 2.20 has only the second verb.
fact trusted_users "$(
  export NIX_USER_CONF_FILES=/dev/null NIX_CONFIG='experimental-features = nix-command'
  { nix config show || nix show-config; } 2>/dev/null | sed -n 's/^trusted-users = //p'
)"

fact finished yes
