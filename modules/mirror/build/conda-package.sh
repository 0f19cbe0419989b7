# shellcheck shell=bash disable=SC2154
# Unpacks one conda package ($1) into its own folder under $out/.packages, laid out as conda would install it.
set -euo pipefail
mkdir "$out/.packages/${1#*-}"
cd "$out/.packages/${1#*-}"

# Python packages ship their test suites, which would take longer to compile than the code.
skip=(--exclude='*.pyc' --exclude='*.a' --exclude='*site-packages/*/tests' --exclude=mysql-test --exclude='*_embedded')
case $1 in
  *.conda) for part in info pkg; do unzip -p "$1" "$part-*.tar.zst" | tar -x --zstd "${skip[@]}"; done ;;
  *) tar -xf "$1" "${skip[@]}" ;;
esac

# Files name the folder that they were built in. In a binary the string must keep its length, so it is padded.
if grep -qs prefix_placeholder info/paths.json; then
  jq -r '.paths[] | select(.prefix_placeholder) | [.file_mode, .prefix_placeholder, ._path] | @tsv' info/paths.json |
    while IFS=$'\t' read -r mode placeholder path; do
      [[ -f $path && ! -L $path ]] || continue
      mode=$mode placeholder=$placeholder perl -0777 -pi -e '
        my $old = quotemeta $ENV{placeholder};
        if ($ENV{mode} eq "text") { s/$old/$ENV{out}/g }
        else { s{(?:$old)[^\0]*}{ my $was = $&; pack "a" . length $was, $was =~ s/$old/$ENV{out}/gr }ge }' "$path"
    done
fi

if [[ -d site-packages ]]; then
  mkdir -p "lib/$pythonName" bin
  mv site-packages "lib/$pythonName/"
  [[ ! -d python-scripts ]] || cp -a python-scripts/. bin
  if grep -qs entry_points info/link.json; then
    jq -r '.noarch.entry_points[]? | gsub(" "; "")' info/link.json | while IFS='=:' read -r name module function; do
      printf '#!%s\nimport sys, %s\nsys.exit(%s.%s())\n' "$out/bin/python" "$module" "$module" "$function" >"bin/$name"
      chmod +x "bin/$name"
    done
  fi
fi
rm -rf info python-scripts
