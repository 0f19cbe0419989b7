# Shows what has rotted. Each job has a new machine with an empty store, so every file is really downloaded.
name: pins

on:
  schedule:
    - cron: "23 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # which also fails where an earlier command of a pipe does

jobs:
  list:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    outputs:
      pins: ${{ steps.list.outputs.pins }}
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
      - id: list
        run: |
          pins=$(nix shell -c scripts/pins/check.py --list)
          echo "pins=$pins" >>"$GITHUB_OUTPUT"

  pin:
    name: ${{ matrix.pin }}
    needs: list
    runs-on: ubuntu-24.04
    timeout-minutes: 300 # some are compiled
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        pin: ${{ fromJSON(needs.list.outputs.pins) }}
    env:
      PIN: ${{ matrix.pin }}
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
      - run: nix shell -c scripts/pins/check.py "$PIN" | tee -a "$GITHUB_STEP_SUMMARY"

  readme:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - command: nix run .#bench-rw-local
          - command: nix flake check
          - command: nix run .#mirror -- run .#bench-rw-local
          - command: nix run .#mirror -- flake check
          - command: nix run .#mirror -- run . -- engines build linux-6.1 linux-6.12
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
      - run: ${{ matrix.command }}
