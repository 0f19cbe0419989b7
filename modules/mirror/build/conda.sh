# shellcheck shell=bash disable=SC2154,SC2086
# Unpacks the conda packages in $files into $out, relinks them, and compiles their Python modules.
# shellcheck source=modules/mirror/build/relink.sh
source "$relink"
export pythonName=python3.13

mkdir -p "$out/.packages"
printf '%s\n' $files | xargs -n 1 -P "$NIX_BUILD_CORES" bash "$unpack"
for package in "$out"/.packages/*; do
  cp -al --remove-destination "$package/." "$out"
done
rm -rf "$out/.packages"
prune

system_libraries=$glibc/lib/x86_64-linux-gnu
relink "$system_libraries/ld-linux-x86-64.so.2" "$out/lib:${python:+$python/lib:}$system_libraries"

if [[ -n $python ]]; then
  # A virtual environment on top of the tree that has the interpreter.
  printf 'home = %s/bin\ninclude-system-site-packages = true\n' "$python" >"$out/pyvenv.cfg"
  for name in python python3 "$pythonName"; do ln -s "$python/bin/$pythonName" "$out/bin/$name"; done
fi
if [[ -e $out/bin/python ]]; then
  # The store has no modification times to check against. Batches are fixed, so that the bytes are too.
  find "$out/lib/$pythonName" -name '*.py' | sort |
    PYTHONHASHSEED=0 xargs -d '\n' -n 300 -P "$NIX_BUILD_CORES" \
      "$out/bin/python" -B -W ignore -m compileall -q -f --invalidation-mode unchecked-hash
fi
