# shellcheck shell=bash disable=SC2154
# Builds the folder that tools.nix describes. A file that is not where it is expected fails the build.
mkdir -p "$out"/{bin,lib,share}
for program in $programs; do
  test -x "$program"
  ln -s "$program" "$out/bin"
done

test -f "$sysbench/share/sysbench/oltp_common.lua"
ln -s "$sysbench/share/sysbench" "$out/share"

plugin=$(find "$libmysqlclient/lib" -name caching_sha2_password.so -print -quit)
test -f "$plugin"
ln -s "${plugin%/*}" "$out/lib/client-plugins"

# A copy, so that the rest of the toolkit stays out of the closure.
install -D "$summary" "$out/libexec/pt-mysql-summary"
cat >"$out/bin/pt-mysql-summary" <<WRAPPER
#!$runtimeShell
export PATH=$summaryPath MARIADB_PLUGIN_DIR=$out/lib/client-plugins
exec $runtimeShell $out/libexec/pt-mysql-summary "\$@"
WRAPPER
chmod +x "$out/bin/pt-mysql-summary"

# Every mount point has to exist, and so has each folder that nspawn would otherwise create, even in the store.
root=$out/container-root
mkdir -p "$root"/{dev,etc,nix/store,proc,root,run,sys,tmp,usr,var/tmp,work}
printf '%s\n' ID=innobench >"$root/etc/os-release"
printf '%s\n' root:x:0:0::/:/none nobody:x:65534:65534::/:/none >"$root/etc/passwd"
printf '%s\n' root:x:0: nobody:x:65534: >"$root/etc/group"
printf '%s\n' '127.0.0.1 localhost' '::1 localhost' >"$root/etc/hosts"
