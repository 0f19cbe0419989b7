# shellcheck shell=bash disable=SC2154
# Builds the package that harness.nix describes.
mkdir -p "$out"/{bin,lib,share/innobench}
cp -r --no-preserve=mode "$source/scripts/innobench" "$out/lib"
PYTHONHASHSEED=0 "$python" -B -m compileall -q --invalidation-mode unchecked-hash "$out/lib"
printf '%s\n' "$catalogue" >"$out/share/innobench/catalogue.json"

# Python takes nothing from the caller: no modules, no locale files, and no leave to write into the store.
# The arrays are small, so numpy's threads would only cost time.
cat >"$out/bin/innobench" <<WRAPPER
#!$runtimeShell
unset PYTHONHOME PYTHONSTARTUP PYTHONOPTIMIZE LD_LIBRARY_PATH
export PYTHONPATH=$out/lib:$modules
export PYTHONNOUSERSITE=1 PYTHONSAFEPATH=1 PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1 LC_ALL=C
export OPENBLAS_NUM_THREADS=1
export INNOBENCH_CATALOGUE=$out/share/innobench/catalogue.json INNOBENCH_SUITES=$source/suites
exec $python -m innobench "\$@"
WRAPPER
chmod +x "$out/bin/innobench"

completion() {
  mkdir -p "$out/share/${2%/*}"
  _INNOBENCH_COMPLETE=source_$1 "$out/bin/innobench" >"$out/share/$2"
}
completion bash bash-completion/completions/innobench
completion zsh zsh/site-functions/_innobench
completion fish fish/vendor_completions.d/innobench.fish
