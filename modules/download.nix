# How plain Nix gets the mirror set's locked files: with nixpkgs' apt and micromamba, by package name. A file's store path
# depends only on its name and hash, so all that is built from it has the path that it has under scripts/nix-mirror.
pkgs:
let
  inherit (builtins) concatStringsSep filter match;
  launcher = import ./launcher.nix pkgs;

  # The places where nixpkgs itself looks for Debian's files. apt speaks no FTP.
  debianMirrors = filter (address: match "https?://.*" address != null) (
    import (pkgs.path + "/pkgs/build-support/fetchurl/mirrors.nix")
  ).debian;

  downloader =
    client: packages:
    launcher.package "download-with-${client}" {
      PATH = concatStringsSep ":" (
        map (package: "${package}/bin") (packages ++ (with pkgs; [ coreutils findutils gnugrep gnused ]))
      );
      nixpkgs_certificates = "${pkgs.cacert}/etc/ssl/certs/ca-bundle.crt";
      nixpkgs_debian_mirrors = toString debianMirrors;
    } [ pkgs.runtimeShell "${../scripts/mirror}/download.sh" ];

  fixed =
    name: mode: hash: attributes:
    pkgs.runCommand name (
      attributes // { outputHashAlgo = "sha256"; outputHashMode = mode; outputHash = hash; preferLocalBuild = true; }
    );
in
rec {
  # scripts/nix-mirror runs these on a host that lacks the client.
  downloaders = {
    apt = downloader "apt" [ pkgs.apt pkgs.dpkg ];
    conda = downloader "conda" [ pkgs.micromamba ];
  };

  # Each call of a client downloads the registry's index, so one call gets all the files of a lock. `lines` is what
  # download.sh reads. This gives a function from a file's name, kind of hash and hash to its derivation.
  filesOf =
    lock: lines:
    let
      folder = fixed "download-${baseNameOf lock.name}" "recursive" lock.narHash {
        lines = concatStringsSep "\n" lines;
        impureEnvVars = pkgs.lib.fetchers.proxyImpureEnvVars ++ [ "INNOBENCH_DEBIAN_MIRROR" ];
        downloader = downloaders.${if lock ? suite then "apt" else "conda"};
      } ''export HOME=$TMPDIR && mkdir $out && cd $out && $downloader/bin/innobench <<<"$lines"'';
    in
    name: mode: hash:
    fixed name mode hash { file = "${folder}/${name}"; } ''cp -r "$file" $out'';
}
