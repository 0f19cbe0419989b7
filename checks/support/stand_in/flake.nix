{
  description = "Stands in for nixpkgs, which cannot be had where only mirrors are reached";

  outputs =
    { self }:
    let
      # The shell and the clients come from a changed copy of the mirror set, so that they share no store path with it.
      own = import ./own/modules/mirror/bootstrap.nix { download = null; };
      debian = own.debianTree "clients" [ "apt-get" "curl" "dpkg-deb" ];
      mamba = own.condaTree "mamba" { programs = [ "mamba" ]; };
      make = name: attributes: own.runCommand name (attributes // { inherit (own) shell; inherit debian; });
      # The mirror set has more programs in one folder, which must not hide that a package is missing.
      only = name: pattern: make name { base = own.base; } ''
        mkdir -p $out/bin
        for program in $(ls $base/bin | grep -E ${pattern}); do ln -s $base/bin/$program $out/bin; done
      '';
      mirror = import ./mirror { };

      pkgs = removeAttrs mirror [ "mirror" ] // {
        mariadb_1011 = mirror.mariadb_1011 // { inherit (own.readLock "engines/mariadb-10.11") version; };
        inherit (own) runCommand;
        runtimeShell = own.shell;
        coreutils = only "coreutils" "-v '^(.?awk|.*sh|find|xargs|.?grep|sed|tar|jq|perl.*|patchelf)$|z'";
        findutils = only "findutils" "'^(find|xargs)$'";
        gnugrep = only "gnugrep" "'^grep$'";
        gnused = only "gnused" "'^sed$'";
        path = ./.;
        lib.fetchers.proxyImpureEnvVars = [ "http_proxy" "https_proxy" "no_proxy" "NIX_SSL_CERT_FILE" ];
        cacert = make "cacert" { } "install -D ${./ca-bundle.crt} $out/etc/ssl/certs/ca-bundle.crt";
        dpkg = make "dpkg" { base = own.base; } ''
          mkdir -p $out/bin
          printf '#!%s\nPATH=%s/bin exec %s "$@"\n' $shell $base $debian/bin/dpkg-deb >$out/bin/dpkg-deb
          chmod +x $out/bin/dpkg-deb
        '';
        apt = make "apt" { } "source ${./apt.sh}";

        # As in nixpkgs, a script that runs mamba under another name.
        micromamba = make "micromamba" { inherit mamba; } ''
          install -D $mamba/bin/mamba $out/bin/.mamba-wrapped
          printf '#!%s\nexport MAMBA_ROOT_PREFIX=%s\nexec -a "$0" %s "$@"\n' $shell "'~/.mamba'" $out/bin/.mamba-wrapped \
            >$out/bin/micromamba
          chmod +x $out/bin/micromamba
        '';

        # It fails with the words of nixpkgs' own.
        fetchurl =
          { name, urls, sha256 ? null, sha512 ? null }:
          make name {
            inherit urls;
            outputHashAlgo = if sha256 == null then "sha512" else "sha256";
            outputHash = if sha256 == null then sha512 else sha256;
          } ''
            for url in $urls; do ! $debian/bin/curl -sS --fail -o $out $url || exit 0; done
            echo "error: cannot download $name from any mirror" && exit 1
          '';
      };
    in
    {
      legacyPackages.x86_64-linux = pkgs;
      # What a binary cache would have.
      packages.x86_64-linux.default = make "cached" { paths = with pkgs; [ apt cacert coreutils dpkg findutils gnugrep gnused micromamba ]; } ''
        echo $shell $paths >$out
      '';
    };
}
