# The first run compiles nothing: the harness, its tools and the default engines are made of packages that nixpkgs'
# binary cache has. It has the members of a package set as they are, and neither an override of one nor an attribute
# inside one, such as mariadb_1011.client. Anything else fails when this is evaluated.
{ pkgs, catalogue, python, tools, innobench }:
let
  inherit (builtins) attrNames concatMap elem filter getContext match;

  inputsOf =
    package: filter (path: match ".*\\.drv" path != null) (attrNames (getContext (builtins.toJSON package.drvAttrs)));

  ours = [ innobench tools ] ++ catalogue.defaults;
  servers = if pkgs ? mirror then map (engine: engine.tree) pkgs.mirror.engines else [ pkgs.mysql84 ];
  stock =
    map (name: pkgs.${name}) [
      "bubblewrap" "coreutils" "diffutils" "findutils" "gawk" "gnugrep" "gnused" "gperftools" "jemalloc" "jq"
      "mariadb_1011" "openssl" "patchelf" "perl" "procps" "python3" "sysbench" "sysstat" "systemd" "tzdata"
      "util-linux" "which" "zstd"
    ]
    ++ servers
    ++ [ pkgs.perlPackages.PerconaToolkit ]
    ++ pkgs.python3.pkgs.requiredPythonModules (map (module: pkgs.python3.pkgs.${module}) python.forRunning.names);

  allowed = map (package: package.drvPath) (ours ++ stock) ++ inputsOf (pkgs.runCommand "shell-alone" { } pkgs.runtimeShell);
  others = filter (path: !elem path allowed) (concatMap inputsOf ours);
in
assert others != [ ] -> throw "not a stock package, so the first run would compile it: ${toString others}";
pkgs.runCommand "innobench-stock" { } "echo ${toString (builtins.length (concatMap inputsOf ours))} inputs are stock >$out"
