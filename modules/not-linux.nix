# The outputs on macOS: each program and the one check say that measuring needs Linux, and fail. They use only the
# system's /bin, so the message comes with no download.
system: suites:
let
  message = ''
    error: measuring needs Linux, and this is macOS
      Run campaigns on a Linux host or virtual machine, and copy their result directories here.
      To read them, run `pip install .` in a clone of innobench, and then `innobench report DIR`.'';

  script = name: command: derivation { inherit name system message; builder = "/bin/sh"; args = [ "-ec" command ]; };

  innobench = script "innobench" ''
    /bin/mkdir -p "$out/bin"
    printf "#!/bin/sh\necho '%s' >&2\nexit 2\n" "$message" >"$out/bin/innobench"
    /bin/chmod +x "$out/bin/innobench"
  '';

  app = {
    type = "app";
    meta.description = "Say that measuring needs Linux";
    program = "${innobench}/bin/innobench";
  };
in
{
  packages.default = innobench;
  apps = import ./each-suite.nix suites (_: app) // { default = app; };
  checks.linux = script "innobench-needs-linux" ''echo "$message" >&2; exit 1'';
}
