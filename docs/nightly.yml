# Measures a server's newest commit against a fixed build every night. Copy it to .github/workflows/ of the server.
# The runner must be one machine that does nothing else, with Nix and all that the server needs to compile.
name: nightly benchmark

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: benchmark

env:
  INNOBENCH: /srv/bench/innobench # a clone of innobench
  BASE: /srv/bench/base # an installed build that stays the same, made with the same options
  NIGHTS: /srv/bench/nights # where the results stay
  PATCHED: ${{ github.workspace }}/installed
  COMMIT: ${{ github.sha }}
  NIX_CONFIG: extra-experimental-features = nix-command flakes

jobs:
  benchmark:
    runs-on: self-hosted
    timeout-minutes: 480
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - name: Build the server
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build --parallel "$(nproc)"
          cmake --install build --prefix "$PATCHED"
      - name: Get innobench
        run: |
          nix build "$INNOBENCH" --out-link "$RUNNER_TEMP/innobench"
          echo "$RUNNER_TEMP/innobench/bin" >> "$GITHUB_PATH"
      - name: Measure
        run: |
          innobench engines add "$BASE" --name base --replace
          innobench engines add "$PATCHED" --name patched --replace --built-from "$COMMIT"
          innobench run gate --engines base,patched --size full --out "$NIGHTS/$(date -u +%F-%H%M)"
      # The first three nights are too few to tell, and fail here too. To accept a loss, run the command that this prints.
      - name: Fail while a loss stands, or results are missing
        if: ${{ !cancelled() }}
        run: innobench history "$NIGHTS" --out history.html
      - name: Free the snapshots of tonight's build
        if: ${{ !cancelled() }}
        run: innobench clean
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: history
          path: history.html
