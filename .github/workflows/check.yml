name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The README's first command, on the runner as it comes.
  first-command:
    name: first command ${{ matrix.as }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - as: as the runner's user
            command: nix run .#bench-rw-local
          - as: under sudo
            command: sudo env "PATH=$PATH" "NIX_CONFIG=$NIX_CONFIG" nix run .#bench-rw-local
    env:
      NIX_CONFIG: extra-experimental-features = nix-command flakes
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
      - run: ${{ matrix.command }} -- --size smoke --out results/smoke
      - run: nix run . -- verify results/smoke

  flake-check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
      - run: nix flake check --keep-going --print-build-logs

  vm-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
        with:
          enable_kvm: true
      - run: nix build --print-build-logs .#vm-test

  isolation-vm:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: cachix/install-nix-action@v32
        with:
          enable_kvm: true
      # Without KVM the tests would pass under emulation.
      - run: nix run . -- doctor --isolation vm --no-probe | grep '^ok .*KVM has booted a guest'
      - run: nix run .#host-checks -- -n 0 checks/host/test_vm.py checks/guests
