# shellcheck shell=busybox disable=SC2154
# Unpacks $files into $out and relinks them. It runs on busybox, because it also builds the first real shell.
"$seed/busybox" mkdir applets
"$seed/busybox" --install -s "$PWD/applets"
export PATH="$PWD/applets${base:+:$base/bin}"
# shellcheck source=modules/mirror/build/relink.sh
. "$relink"

mkdir -p "$out/usr"
for file in $files; do
  dpkg-deb -x "$file" "$out"
done
cp -al "$out/usr/." "$out"
rm -rf "${out:?}/usr" "${out:?}/etc" "${out:?}/var" "${out:?}/lib64"
[ ! -e "$out/bin/gawk" ] || ln -s gawk "$out/bin/awk"
[ ! -e "$out/bin/bash" ] || ln -s bash "$out/bin/sh"
[ ! -e "$out/bin/which.debianutils" ] || ln -sf which.debianutils "$out/bin/which"
prune

find "$out" -type l | while read -r link; do
  target=$(readlink "$link")
  case $target in /*) ln -sfn "$out${target#/usr}" "$link" ;; esac
done
find "$out" -type l ! -exec test -e {} \; -exec rm {} +

libraries=$out/lib/x86_64-linux-gnu
if [ -z "$base" ]; then
  # patchelf cannot rewrite the file that it runs from.
  cp "$out/bin/patchelf" unpatched
  patchelf() { "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" ./unpatched "$@"; }
fi

# A library with a RUNPATH of its own would ignore the program's RPATH.
find "$out/lib" -type f -name '*.so*' | while read -r library; do
  case $(patchelf --print-rpath "$library" 2>/dev/null) in /*) patchelf --remove-rpath "$library" ;; esac
done
relink "$libraries/ld-linux-x86-64.so.2" "$libraries:$libraries/systemd:$out/lib:$out/lib/mysql/private"

for script in "$out"/bin/*; do
  if [ -f "$script" ] && [ ! -L "$script" ] && [ "$(head -c 2 "$script")" = '#!' ]; then
    sed -i -E "1s,^#! ?(/usr)?/bin/(env )?(ba)?sh,#!${base:-$out}/bin/bash," "$script"
  fi
done
