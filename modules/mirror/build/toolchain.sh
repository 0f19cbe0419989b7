# shellcheck shell=bash disable=SC2154
# Unpacks Debian's compiler, build tools and headers ($files) into $out, and makes them look nowhere else.
# shellcheck source=modules/mirror/build/relink.sh
source "$relink"

for file in $files; do
  "$seed/busybox" dpkg-deb -x "$file" "$out"
done
cd "$out" || exit
rm -rf etc sbin var usr/share/{doc,info,locale,man}
for folder in bin lib; do
  [[ ! -d $folder ]] || cp -al "$folder" usr
  rm -rf "$folder"
done
ln -s usr/lib lib
find . -type l -lname '/*' | while read -r link; do ln -sfn "$out$(readlink "$link")" "$link"; done
find . -xtype l -delete

libraries=$out/usr/lib/x86_64-linux-gnu
loader=$libraries/ld-linux-x86-64.so.2
relink_programs "$loader" "$libraries" usr/bin/* usr/lib/gcc/*/*/{cc1,cc1plus,collect2,lto1,lto-wrapper}

# wrap NAME WORD...
wrap() {
  printf '#!%s\nexec %s "$@"\n' "$BASH" "${*:2}" >"bin/$1"
  chmod +x "bin/$1"
}
mkdir bin
for name in ar as ld m4 nm objcopy objdump ranlib readelf rpcgen strip; do ln -s "../usr/bin/$name" bin; done
# What a build compiles for its own use must run in the sandbox, which has no /lib.
flags="--sysroot=$out -Wl,--dynamic-linker=$loader,--disable-new-dtags,-rpath,$libraries"
wrap cc "$out"/usr/bin/gcc-[0-9]* "$flags"
wrap c++ "$out"/usr/bin/g++-[0-9]* "$flags"
wrap cpp "$out"/usr/bin/cpp-[0-9]* "--sysroot=$out"
wrap cmake env "CMAKE_INCLUDE_PATH=$out/usr/include" "CMAKE_LIBRARY_PATH=$libraries" "$cmake/bin/cmake"
wrap bison env "BISON_PKGDATADIR=$out/usr/share/bison" "M4=$out/bin/m4" "$out/usr/bin/bison"
wrap pkg-config env "PKG_CONFIG_SYSROOT_DIR=$out" "PKG_CONFIG_LIBDIR=$libraries/pkgconfig" "$out/usr/bin/pkgconf"
# Nor has it a /bin/sh.
wrap make "$out/usr/bin/make" "SHELL=$BASH"
ln -s make bin/gmake
