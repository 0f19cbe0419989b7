# eachSuite FOLDER MAKE: the attribute `bench-NAME = MAKE NAME` for each NAME.toml in the folder.
folder: make:
builtins.listToAttrs (
  builtins.concatMap (
    file:
    let
      names = builtins.match "([^.].*)\\.toml" file;
    in
    if names == null then [ ] else map (name: { name = "bench-${name}"; value = make name; }) names
  ) (builtins.attrNames (builtins.readDir folder))
)
