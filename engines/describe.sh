# shellcheck shell=bash disable=SC2154
# Finds the parts of the server in $tree, asks it for its version, and writes what it found to $out/engine.json.

refuse() {
  echo "innobench: $*" >&2
  exit 1
}

first() {
  local path
  for path; do
    [[ -e $path ]] && realpath "$path" && return
  done
  return 1
}

# One of innobench's own engines holds only a link to its server.
[[ ! -f $tree/engine.json ]] || tree=$(jq --raw-output .basedir "$tree/engine.json")

server=$(first "$tree"/{bin,sbin,libexec}/{mariadbd,mysqld}) || refuse "there is no mariadbd or mysqld in bin/ or sbin/"
messages=$(first "$tree"/share/{mariadb/,mysql/,mysql-*/,,*/}english/errmsg.sys) ||
  refuse "there is no english/errmsg.sys under share/"
share=${messages%/english/errmsg.sys}
mkdir -p "$out/bin" "$out/no-plugins"
plugins=$(first "$tree"/lib{,64}/{mysql/,mariadb/,}plugin "$out/no-plugins")
ln -s "$server" "$out/bin/mysqld"

# Where a recipe has wrapped the server, the wrapper runs, and the facts are those of the program beside it.
program=$(first "${server%/*}/.${server##*/}-wrapped" "$server")
[[ $(head -c 4 "$program") == $'\x7fELF' ]] || refuse "${server##*/} is a script; give the package that holds the server"

banner=$("$server" --no-defaults --version 2>&1) || refuse "the server does not start: $banner"
[[ $banner =~ Ver\ ([0-9]+\.[0-9]+\.[0-9]+)(-[0-9]+)? ]] || refuse "the server reports no version: $banner"
version=${BASH_REMATCH[1]} number=${BASH_REMATCH[2]}
[[ ! $version =~ ^([0-4]\.|5\.[0-4]\.) ]] || refuse "the server is $version, and innobench runs 5.5 and later"

# The family is the one that the banner names, or else the one whose marks the program holds, or else MySQL.
ask() { jq --raw-output --arg banner "${banner#*Ver }" --arg family "${family:-}" "$1" <<<"$families"; }
# shellcheck disable=SC2016
family=$(ask 'first(to_entries[] | select(.value.banner | . as $pattern | . and ($banner | test($pattern)))).key')
while [[ -z $family ]] && read -r name mark; do
  ! grep -qa -- "$mark" "$program" || family=$name
done < <(ask 'to_entries[] | .key + " " + .value.marks[]')
family=${family:-mysql}
dialect=$(ask ".[\$family].dialect")
[[ $(ask ".[\$family].releaseNumber") == false ]] || version+=$number
[[ -z $expected || $expected == "$family $version" ]] || refuse "pinned as $expected, but the server is $family $version"
if [[ $dialect == mariadb || $version == 5.[56].* ]]; then
  first "$share"/{mariadb,mysql}_system_tables.sql >/dev/null || refuse "share/ lacks the SQL that creates system tables"
fi

# MariaDB's own binaries link these libraries statically, which leaves only their messages to go by.
needed=$(patchelf --print-needed "$program" 2>/dev/null | sort) || true # a static program needs none
aio=()
[[ $needed == *libaio* ]] || { [[ $dialect == mariadb ]] && grep -qa 'io_setup(' "$program"; } && aio+=(libaio)
[[ $needed == *liburing* ]] || grep -qa 'io_uring_queue_init' "$program" && aio+=(io_uring)

# Debian strips the compiler's note. The newest symbol version that the server needs still dates its toolchain.
notes=$(grep -aoE 'GCC: \([^)]{1,80}\) [0-9]+\.[0-9.]+|clang version [0-9.]+|GLIBCXX_3\.4\.[0-9]+' "$program" | sort -uV) || true
compiler=$(sed -nE 's/^GCC: .* ([0-9.]+)$/GCC \1/p; s/^clang version/clang/p' <<<"$notes" | sort -V | tail -n 1)
[[ -n $compiler ]] || compiler="not recorded; needs $(sed -n '$p' <<<"$notes")"

compiled=$(cat "$share/compiled.json" 2>/dev/null) || compiled={}

jq --null-input --argjson compiled "$compiled" --arg family "$family" --arg version "$version" --arg server "$server" --arg basedir "$tree" \
  --arg plugin_dir "$plugins" --arg share_dir "$share" --arg compiler "$compiler" --arg banner "${banner#*Ver }" \
  --arg aio "$(IFS=, && echo "${aio[*]}")" --arg libraries "$(sed -E '/^(ld-linux|libabsl_)/d' <<<"$needed" | xargs)" \
  '{$family, $version, $server, $basedir, $plugin_dir, $share_dir, facts: ({$aio, $banner, $compiler, $libraries} + $compiled)}' \
  >"$out/engine.json"
