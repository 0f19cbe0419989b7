# A script that sets variables and runs a command, as the program of an app or as a package's bin/innobench.
pkgs:
let
  quoted = text: "'${builtins.replaceStrings [ "'" ] [ "'\\''" ] "${text}"}'";
  exports = variables: map (name: "export ${name}=${quoted variables.${name}}\n") (builtins.attrNames variables);
in
rec {
  package =
    name: variables: command:
    pkgs.runCommand name {
      text = ''
        #!${pkgs.runtimeShell}
        ${builtins.concatStringsSep "" (exports variables)}exec ${toString (map quoted command)} "$@"
      '';
      meta.mainProgram = "innobench";
    } ''mkdir -p $out/bin && printf %s "$text" >$out/bin/innobench && chmod +x $out/bin/innobench'';

  app = name: description: variables: command: {
    type = "app";
    meta = { inherit description; };
    program = "${package name variables command}/bin/innobench";
  };
}
