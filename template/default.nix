# What `nix flake init -t` copies. checks/host/test_other_flakes.py runs it.
{
  path = ./flake;
  description = "Your own suite and server build, measured by innobench";
  welcomeText = ''
    In `flake.nix`, set `inputs.innobench.url` to where you got innobench, and put your build in `server.nix`. Then:

        nix run .#bench-my-server
        nix flake check
  '';
}
