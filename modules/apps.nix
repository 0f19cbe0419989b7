# `nix run .`, one bench-NAME for each shipped suite, and host-checks.
{ pkgs, revision, source, python, innobench }:
let
  # The revision is only a label, so it is given here and stays out of the package.
  app = name: description: command: {
    type = "app";
    meta = { inherit description; };
    program = toString (
      pkgs.runCommand name {
        text = ''
          #!${pkgs.runtimeShell}
          ${if revision == "" then "" else "export INNOBENCH_REVISION=${revision}"}
          exec ${command} "$@"
        '';
      } ''printf %s "$text" >$out && chmod +x $out''
    );
  };

  suites = builtins.concatMap (
    file: let name = builtins.match "(.*)\\.toml" file; in if name == null then [ ] else name
  ) (builtins.attrNames (builtins.readDir ../suites));
in
builtins.listToAttrs (
  map (suite: {
    name = "bench-${suite}";
    value = app "bench-${suite}" "Run the suite ${suite}" "${innobench}/bin/innobench run ${suite}";
  }) suites
)
// {
  default = app "innobench-app" "The innobench command" "${innobench}/bin/innobench";
  host-checks =
    app "host-checks" "The tests that need root, Nix or the host's programs"
      "${pkgs.runtimeShell} ${./host-checks.sh} ${python.forBrowsing} ${innobench} ${source}";
}
