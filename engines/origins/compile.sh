# shellcheck shell=bash disable=SC2154
# Compiles the server in $src with the CMake options in $options, and lays out what it needs to run in ./compiled.
shopt -s nullglob
export SOURCE_DATE_EPOCH=315532800

# step WHAT COMMAND...: the log of a parallel build ends far from its cause, so a failure repeats the first error.
step() {
  local log=$NIX_BUILD_TOP/step.log cause
  ! "${@:2}" 2>&1 | tee "$log" || return 0
  cause=$(grep -m 1 -E '(^|: )(fatal )?error:|undefined reference to' "$log") ||
    cause=$(sed -nE '/^CMake Error/,/^(--|Call Stack|CMake Warning)/ { /^(--|Call Stack|CMake Warning)/q; p }' "$log" | head -n 8)
  cause=${cause:-$(grep -m 1 -B 3 -F '***' "$log" || tail -n 3 "$log")}
  echo "innobench: it does not $1: $(tr -s ' \n' ' ' <<<"${cause//"$NIX_BUILD_TOP"\/source\//}" | cut -c 1-600)" >&2
  exit 1
}

if [[ -d $src ]]; then
  cp -r "$src" source
else
  mkdir source
  tar -xf "$src" -C source --strip-components=1 --no-same-owner
fi
chmod -R u+w source

read -ra options <<<"$options"
boost=(source/boost/boost_* ${boost:+"$boost/include"})
((!${#boost[@]})) || options+=("-DWITH_BOOST=$(realpath "${boost[0]}")")
# These are CMake's own flags without -g. Debugging information changes no code, and slows the build.
step configure cmake -S source -B build -G "Unix Makefiles" --no-warn-unused-cli -Wno-dev "${options[@]}" \
  -DCMAKE_{C,CXX}_FLAGS_RELWITHDEBINFO="-O2 -DNDEBUG" -DMINIMAL_RELWITHDEBINFO=OFF

# The server alone takes about half as long as all the programs and plugins. MySQL 8 loads this component at each start.
targets=$(make -C build help | sed -nE 's/^\.\.\. (mariadbd|mysqld|component_reference_cache)$/\1/p')
for target in $targets; do
  step compile make -C build -j "$NIX_BUILD_CORES" "$target"
done

mkdir -p compiled/{bin,lib/{plugin,private},share}
take() { (($# == 1)) || cp -a -t "compiled/$1" "${@:2}"; }
find build -type f \( -name mariadbd -o -name mysqld \) -executable -exec cp -t compiled/bin {} +
take lib/plugin build/plugin_output_directory/*.so
take lib/private build/library_output_directory/*.so* source/extra/icu/icudt*l
# Some parts add -g themselves, and its file names would keep the compiler in the engine's closure.
find compiled -type f \( -path '*/bin/*' -o -name '*.so*' \) -exec strip --strip-debug {} +
take share build/{sql/,}share/englis[h] source/{sql/,}share/charset[s] source/scripts/m*_{system,performance}_tables*.sql

# The flags of the server's own code, as CMake worked them out, without those that only govern warnings.
flags=$(sed -nE 's/^CXX_FLAGS = //p' build/sql/CMakeFiles/{sql_main,sql}.di[r]/flags.make | tr ' ' '\n' | grep -v '^-W\|^$' | awk '!seen[$0]++' | xargs)
jq --null-input --arg cmake "${options[*]//-DWITH_BOOST=*/}" --arg flags "$flags" '{$cmake, $flags}' >compiled/share/compiled.json
src=$PWD/compiled
