# The app `other-versions`: the flake's tests, as near to how they run on nixpkgs as the mirrors allow.
{ launcher, pkgs, system, catalogue, project, innobench }:
let
  inherit (builtins) attrNames filter fromTOML head mapAttrs readFile;
  versions = fromTOML (readFile ./versions.toml);
  newer = fromTOML (readFile ./newer.toml);
  requirements = libraries: toString (map (name: "${name}==${libraries.${name}}") (attrNames libraries));
  catalogueWith = import ../nixpkgs-pins.nix { inherit pkgs system innobench tools; };

  inherit (pkgs.mirror) otherTools;
  tools = import ../../modules/tools.nix (
    pkgs // {
      procps = otherTools;
      sysstat = otherTools;
      util-linux = otherTools;
      perlPackages.PerconaToolkit = otherTools;
      # With a RUNPATH, as nixpkgs links it, so that it can be given the server's connector. That serves only the
      # libraries that the program itself names.
      sysbench = pkgs.runCommand "sysbench" { inherit otherTools; } ''
        install -D $otherTools/bin/sysbench $out/bin/sysbench
        ln -s $otherTools/share $out
        for library in $(LD_TRACE_LOADED_OBJECTS=1 $otherTools/bin/sysbench | awk '/=>/ && !/ld-linux/ { print $1 }'); do
          patchelf --add-needed $library $out/bin/sysbench
        done
        patchelf --remove-rpath $out/bin/sysbench
        patchelf --set-rpath $otherTools/lib/x86_64-linux-gnu $out/bin/sysbench
      '';
    }
  );

  # The mirrors do not have nixpkgs' own releases, so these take their place. They get its default collations.
  servers = mapAttrs withCollation {
    mariadb_1011 = pkgs.mirror.otherMariadb // { collation = "utf8mb4_unicode_ci"; };
    mysql84 = head (filter (engine: engine.version == "8.4.0") pkgs.mirror.engines) // { collation = "utf8mb4_0900_ai_ci"; };
  };
  withCollation =
    name: server:
    pkgs.runCommand name {
      inherit (server) tree collation;
      inherit (pkgs) runtimeShell;
      wrapper = ./server.sh;
    } ''
      program=$(find $tree/{s,}bin -type f \( -name mariadbd -o -name mysqld \) -print -quit 2>/dev/null) || true
      mkdir -p $out/bin
      ln -s $tree/{lib,share} $out
      ln -s $program $out/bin/.mysqld-wrapped
      printf '%s\n' "#!$runtimeShell" "program=$program collation=$collation" "source $wrapper" >$out/bin/mysqld
      chmod +x $out/bin/mysqld
    ''
    // { inherit (server) version; };

  onNixpkgs = import ../../engines { inherit system; pkgs = removeAttrs pkgs [ "mirror" ] // servers; pkgs2026 = { }; };
  ids = map (engine: engine.id);
  unchanged = filter (id: builtins.elem id (ids catalogue.defaults)) (ids onNixpkgs.defaults);

  # The mirror set's builds have a few programs on their PATH that those of nixpkgs lack.
  stdenv = pkgs.runCommand "stdenv-programs" { } ''
    mkdir -p $out/bin
    ln -s ${pkgs.coreutils}/bin/* $out/bin
    rm $out/bin/{jq,patchelf,perl*,*unzip*,zipgrep,zipinfo,*zstd*}
  '';
in
assert unchanged != [ ] -> throw "${toString unchanged} is the mirror set's own release, so choose another in checks/other-versions";
launcher.app "other-versions" "The flake's tests, with the versions that nixpkgs has"
  (
    import ../../modules/sandbox.nix {
      inherit pkgs innobench;
      catalogue = onNixpkgs;
      engines = onNixpkgs.defaults;
      others = [ tools ];
    }
    // {
      inherit project stdenv;
      inherit (versions) nixpkgs;
      python_version = versions.python;
      libraries = requirements versions.libraries;
      newer_python_version = newer.python;
      newer_libraries = requirements newer.libraries;
      servers = toString (ids onNixpkgs.defaults);
      nixpkgs_servers = "mariadb-${versions.servers.mariadb_1011} mysql-${versions.servers.mysql84}";
      unit_catalogue = catalogueWith versions.servers;
      real_catalogue = catalogueWith (versions.servers // mapAttrs (_: server: server.version) servers);
    }
  )
  [ pkgs.runtimeShell "${project}/checks/other-versions/run.sh" ]
