# From locked files to a shell with the usual programs, and the builders that follow from it.
{ download }:
rec {
  system = "x86_64-linux";

  readLock = name: builtins.fromJSON (builtins.readFile (./locks + "/${name}.json")) // { inherit name; };

  lineOf =
    lock: package:
    toString [ lock.name (lock.suite or "conda-forge") package.name package.version package.build package.file package.sha256 ];

  lockedFiles =
    lock:
    let
      downloaded = download.filesOf lock (map (lineOf lock) lock.packages);
      # Nothing can build this: scripts/nix-mirror reads `locked` from the derivation, and adds the output itself.
      added =
        locked: name: outputHashMode: outputHash:
        derivation {
          inherit system name locked outputHashMode outputHash;
          builder = "run-this-through-scripts/nix-mirror";
          outputHashAlgo = "sha256";
        };
    in
    map (
      package:
      (if download == null then added (lineOf lock package) else downloaded) package.file
        (if package ? narHash then "recursive" else "flat")
        (package.narHash or package.sha256)
    ) lock.packages;

  # The sandbox has no shell, so this one arrives already unpacked.
  seed = builtins.head (lockedFiles (readLock "seed"));

  # One store path with a lock's Debian packages, /usr merged into its top. Programs not in `programs` are dropped.
  debianTree =
    name: programs:
    derivation {
      inherit system programs;
      name = "debian-${baseNameOf name}";
      builder = "${seed}/busybox";
      args = [ "sh" "-eu" ./build/debian.sh ];
      files = lockedFiles (readLock name);
      relink = ./build/relink.sh;
      inherit seed;
      base = if name == "base" then "" else base;
    };

  base = debianTree "base" [ ];
  glibc = debianTree "glibc" [ ];
  shell = "${base}/bin/bash";

  runCommand =
    name: attributes: buildCommand:
    derivation (
      {
        inherit name system buildCommand;
        builder = shell;
        args = [ "-euo" "pipefail" "-c" ''source "$buildCommandPath"'' ];
        passAsFile = [ "buildCommand" ] ++ attributes.passAsFile or [ ];
        PATH = searchPath (attributes.nativeBuildInputs or [ ]);
      }
      // removeAttrs attributes [ "meta" "nativeBuildInputs" "passAsFile" ]
    )
    // { meta = attributes.meta or { }; };

  searchPath = packages: builtins.concatStringsSep ":" (map (package: "${package}/bin") (packages ++ [ base ]));

  # The same for conda packages. `python` compiles the tree's modules, where the tree has no Python of its own.
  condaTree =
    name: attributes:
    runCommand "conda-${baseNameOf name}"
      (
        {
          inherit glibc;
          files = lockedFiles (readLock name);
          relink = ./build/relink.sh;
          unpack = ./build/conda-package.sh;
          programs = [ ];
          python = "";
        }
        // attributes
      )
      "source ${./build/conda.sh}";
}
