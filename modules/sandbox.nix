# The variables that let innobench run inside a build. It cannot ask Nix there, so it is handed the catalogue's
# `engines`, and the NAR hashes of everything in use.
{ pkgs, catalogue, innobench, engines, others ? [ ] }:
{
  INNOBENCH_BUILT = catalogue.builtAs engines;
  INNOBENCH_GRAPH = derivation {
    name = "innobench-graph.json";
    inherit (innobench) system;
    __structuredAttrs = true;
    exportReferencesGraph.paths = engines ++ others ++ [ innobench ];
    builder = pkgs.runtimeShell;
    args = [ "-c" "${pkgs.jq}/bin/jq .paths .attrs.json >${placeholder "out"}" ];
  };
}
