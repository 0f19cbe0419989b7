# shellcheck shell=bash disable=SC2154
# Lays out Debian's kernel as nixpkgs does. Drivers of real hardware are left out, since only guests run it.
"$seed/busybox" ar p "$files" data.tar.xz | xz -dT0 |
  tar -x --wildcards --exclude='*/kernel/sound' --exclude='*/drivers/net/*/*' \
    --exclude='*/drivers/'{gpu,hid,iio,infiniband,input,media,scsi,staging,usb}

install -D -m 444 boot/vmlinuz-* "$out/bzImage"
mkdir -p "$modules/lib"
mv "$(find . -type d -path '*/lib/modules' -print -quit)" "$modules/lib"
"$(dirname "$(command -v kmod)")/../sbin/depmod" --basedir="$modules" "$(ls "$modules/lib/modules")"
