# The text of versions.toml, read from the flake's nixpkgs.
{ pkgs, catalogue, python }:
assert pkgs ? mirror -> throw "these are the versions of nixpkgs, so run plain `nix eval --raw .#nixpkgs-versions`";
let
  inherit (pkgs) lib;
  lines = versions: lib.concatStringsSep "\n" (lib.mapAttrsToList (name: version: ''${name} = "${version}"'') versions);

  # Python brings tkinter itself.
  libraries = lib.filter (library: !lib.elem library.pname [ "python3" "tkinter" ]) python.libraries ++ [ pkgs.ruff ];
  # nixpkgs keeps a package that it has dropped as an attribute that throws.
  servers = lib.filter (name: pkgs ? ${name} && (builtins.tryEval pkgs.${name}.version).success) catalogue.recipes;
in
''
  # Written by `nix eval --raw .#nixpkgs-versions`. docs/nix.md has the whole command.
  ${lines { nixpkgs = lib.trivial.release; python = pkgs.python3.version; }}

  [servers]
  ${lines (lib.genAttrs servers (name: pkgs.${name}.version))}

  [libraries]
  ${lines (lib.listToAttrs (map (library: lib.nameValuePair library.pname library.version) libraries))}
''
