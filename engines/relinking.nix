# What origins/relink.sh needs: the libraries that a server may expect of a system, and the programs that it calls.
pkgs: {
  programs = [ pkgs.patchelf pkgs.zstd ];
  libraries =
    if pkgs ? mirror then
      [ "${pkgs.mirror.libraries}/lib/x86_64-linux-gnu" ]
    else
      map (package: "${pkgs.lib.getLib package}/lib") (
        with pkgs;
        [
          glibc stdenv.cc.cc bzip2 curl e2fsprogs jemalloc keyutils libaio libkrb5 libtirpc liburing libxcrypt
          libxcrypt-legacy linux-pam lz4 ncurses ncurses5 numactl openssl pcre2 systemdLibs xz zlib zstd
        ]
      );
}
