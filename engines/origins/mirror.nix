# Debian's and conda-forge's builds: one pin for each file in modules/mirror/locks/engines.
{ mirrorSet, system, ... }:
family:
map (engine: {
  inherit (engine) version tree;
  origin = if engine.suite == null then "conda-forge" else "debian";
  name = "${family}-${engine.version}";
  builtOn = mirrorSet;
  tested = "run";
  reason = if system == mirrorSet.mirror.system then null else "it is built for x86-64";
}) (builtins.filter (engine: engine.family == family) mirrorSet.mirror.engines)
