# shellcheck shell=bash disable=SC2154
# Debian's apt, laid out as nixpkgs builds it: every folder is in the store, and it has no dpkg, keys or gpgv.
libraries=$debian/lib/x86_64-linux-gnu
mkdir -p "$out"/{bin,etc/apt/apt.conf.d,libexec}
cp -r --no-preserve=mode "$debian/lib/apt/methods" "$out/libexec"
find "$out/libexec/methods" -type f | while read -r method; do
  chmod +x "$method"
  patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$method"
  patchelf --force-rpath --set-rpath "$libraries" --no-default-lib "$method"
done
# Debian's build checks signatures with sqv, and that of nixpkgs with gpgv.
ln -sf gpgv "$out/libexec/methods/sqv"
cat >"$out/etc/apt/apt.conf" <<CONF
Dir::Etc "$out/etc/apt"; Dir::State "$out/var/lib/apt"; Dir::Cache "$out/var/cache/apt"; Dir::Log "$out/var/log/apt";
Dir::Bin::methods "$out/libexec/methods"; Dir::Bin::dpkg "$out/bin/dpkg";
Dir::dpkg::cputable "$debian/share/dpkg/cputable"; Dir::dpkg::tupletable "$debian/share/dpkg/tupletable";
CONF
printf '#!%s\nAPT_CONFIG=%s exec %s "$@"\n' "$shell" "$out/etc/apt/apt.conf" "$debian/bin/apt-get" >"$out/bin/apt-get"
chmod +x "$out/bin/apt-get"
