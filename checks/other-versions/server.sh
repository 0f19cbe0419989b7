# shellcheck shell=bash disable=SC2154
# Starts $program as if it had been compiled with utf8mb4 and $collation as its defaults, as nixpkgs' servers are.
asked=$*
[[ ${1:-} != --defaults-file=* ]] || asked+=$'\n'$(<"${1#*=}")
is_asked() { [[ $asked =~ (^|--|$'\n')\ *(loose[-_])?$1 ]]; }

defaults=()
if ! is_asked 'character[-_]set[-_]server'; then
  defaults+=(--character-set-server=utf8mb4)
  is_asked 'collation[-_]server' || defaults+=("--collation-server=$collation")
fi
exec "$program" "$@" "${defaults[@]}"
