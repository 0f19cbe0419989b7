# shellcheck shell=bash disable=SC2154
# Builds the folder that default.nix describes. A file that is not where it is expected fails the build.
program() { realpath -es "$1/bin/$2" 2>/dev/null || realpath -es "$1/sbin/$2"; }

mkdir -p "$out/bin" root/{bin,data,dev,etc,modules,nix/store,proc,sys,tmp}
ln -s "$(realpath -e "$kernel"/*Image)" "$out/kernel"
ln -s "$(program "$qemu" "qemu-system-$processor")" "$out/bin/qemu"
ln -s "$(program "$e2fsprogs" mke2fs)" "$out/bin/mke2fs"
ln -s "$(realpath -e "$qemu/share/qemu")" "$out/firmware"
cp "$fileSystem" "$out/mke2fs.conf"

# The shell runs before the store is shared, so the image has its own copy of it, and of its libraries.
box=$(realpath -e "$busybox/bin/busybox")
for file in "$box" $(LD_TRACE_LOADED_OBJECTS=1 "$box" | grep -o '/nix/store/[^ ]*'); do
  install -D "$file" "root$file"
done
for applet in $("$box" --list); do ln -s "$box" "root/bin/$applet"; done
{ echo '#!/bin/sh' && cat "$init"; } >root/init
printf '%s\n' root:x:0:0::/:/none nobody:x:65534:65534::/:/none >root/etc/passwd
printf '%s\n' root:x:0: nobody:x:65534: >root/etc/group
printf '%s\n' '127.0.0.1 localhost innobench' >root/etc/hosts
printf '%s\n' ID=innobench >root/etc/os-release

# Each kernel has some of these built in. The rest are numbered, so that each comes after those that it needs.
release=$(ls "$modules/lib/modules")
"$(program "$kmod" modprobe)" --config=/dev/null --dirname="$modules" --set-version="$release" --show-depends --all \
  virtio_pci virtio_blk virtio_console virtio_net 9pnet_virtio 9p ext4 | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >needed
number=100
while read -r module; do
  xz --decompress --force --stdout "$module" >"root/modules/$number-$(basename "$module" .xz)"
  number=$((number + 1))
done <needed

find root ! -type l -exec chmod 755 {} +
find root -exec touch --no-dereference --date=@1 {} +
(cd root && find . | LC_ALL=C sort | "$cpio/bin/cpio" --create --quiet --format=newc --owner=+0:+0 --reproducible) >"$out/image"

qemu_version=$("$out/bin/qemu" --version | sed -nE '1s/.* version ([0-9.]+).*/\1/p')
printf '{"version": "%s", "release": "%s", "qemu": "%s", "board": "%s", "console": "%s"}\n' \
  "$version" "$release" "$qemu_version" "$board" "$console" >"$out/guest.json"
