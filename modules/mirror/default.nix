# Each attribute but `mirror` means what it means in nixpkgs. Several share a store path, which keeps cold builds short.
# `download` is ../download.nix where plain Nix gets the files. It changes no store path.
{ download ? null }:
let
  inherit (import ./bootstrap.nix { inherit download; })
    base condaTree debianTree lockedFiles readLock runCommand searchPath seed shell system;

  tools = debianTree "tools" [
    "bwrap" "iostat" "mariadb" "mariadb-dump" "mpstat" "mysql" "mysqldump" "pgrep" "prlimit" "ps" "pt-mysql-summary"
    "setpriv" "sysbench" "systemd-nspawn" "taskset" "vmstat" "which" "which.debianutils"
  ];
  python = condaTree "python" { };
  checkers = condaTree "checkers" { inherit python; };
  toolchain = runCommand "debian-toolchain" {
    inherit seed;
    cmake = condaTree "cmake" { programs = [ "cmake" ]; };
    files = lockedFiles (readLock "toolchain");
    relink = ./build/relink.sh;
  } "source ${./build/toolchain.sh}";

  guestTools = debianTree "guest" [ "busybox" "cpio" "depmod" "kmod" "mke2fs" "modprobe" "qemu-system-x86_64" ];
  kernel =
    lock:
    runCommand lock.name {
      outputs = [ "out" "modules" ];
      files = lockedFiles lock;
      nativeBuildInputs = [ guestTools ];
      inherit seed;
    } "source ${./build/kernel.sh}"
    // { version = builtins.head (builtins.match "([0-9.]+)-.*" (builtins.head lock.packages).version); };

  provide =
    tree: names:
    builtins.listToAttrs (map (name: { inherit name; value = tree; }) names);

  modules =
    provide python [
      "cryptography" "fastparquet" "jinja2" "matplotlib" "numpy" "pandas" "plotly" "psutil" "pydantic" "pymysql"
      "rich" "scipy" "typer"
    ]
    // provide checkers [
      "hypothesis" "mypy" "pandas-stubs" "pytest" "pytest-xdist" "selenium" "types-psutil" "types-pymysql"
    ];

  pythonSeries = builtins.head (
    builtins.concatMap (
      package: if package.name == "python" then builtins.match "([0-9]+\\.[0-9]+).*" package.version else [ ]
    ) (readLock "python").packages
  );

  engineTree =
    lock:
    let
      # What an upgrade in place runs. From 8.0.16 on, MySQL's server does that work itself.
      upgrading =
        if lock.family or "" == "mariadb" then
          [ "mariadb" "mariadb-check" "mariadb-upgrade" ]
        else if lock ? version && builtins.compareVersions lock.version "8.0.16" < 0 then
          [ "mysql_upgrade" ]
        else
          [ ];
      programs = [ "mariadbd" "mysqld" ] ++ upgrading;
    in
    if lock ? suite then debianTree lock.name programs else condaTree lock.name { inherit programs; };

  locksIn =
    folder:
    map (file: readLock "${folder}/${builtins.head (builtins.match "(.*)\\.json" file)}") (
      builtins.attrNames (builtins.readDir (./locks + "/${folder}"))
    );
in
provide base [ "bashInteractive" "coreutils" "diffutils" "findutils" "gawk" "gnugrep" "gnused" "jq" "patchelf" "zstd" ]
// provide tools [ "bubblewrap" "procps" "sysbench" "sysstat" "systemd" "util-linux" "which" ]
// provide (condaTree "allocators" { }) [ "gperftools" "jemalloc" ]
// provide checkers [ "ruff" "shellcheck" ]
// provide guestTools [ "busybox" "cpio" "e2fsprogs" "kmod" ]
// provide toolchain [
  "bison" "cmake" "fmt" "libaio" "libtirpc" "liburing" "libxcrypt" "ncurses" "numactl" "pcre2" "pkg-config" "rpcsvc-proto"
]
// {
  inherit runCommand;
  runCommandCC = name: attributes: runCommand name (removeAttrs attributes [ "buildInputs" ]);
  runtimeShell = shell;
  openssl = python;
  tzdata = python;
  perlPackages.PerconaToolkit = tools;

  linuxKernel.kernels = {
    linux_6_1 = kernel (readLock "linux-6.1");
    linux_6_12 = kernel (readLock "linux-6.12");
  };

  # Debian keeps the firmware in a folder of its own.
  qemu_test = runCommand "qemu" { } ''
    mkdir -p $out/{bin,share/qemu}
    ln -s ${guestTools}/bin/qemu-system-x86_64 $out/bin
    ln -sf ${guestTools}/share/{qemu,seabios}/*.bin $out/share/qemu
  '';

  python3 = python // {
    pkgs = modules // {
      requiredPythonModules = _: [ python ];
      makePythonPath = _: "${python}/lib/python${pythonSeries}/site-packages";
    };
    withPackages = choose: if builtins.elem checkers (choose modules) then checkers else python;
  };

  # Debian has the server, the clients and the connector in separate packages.
  mariadb_1011 = runCommand "mariadb-server" { server = engineTree (readLock "engines/mariadb-10.11"); } ''
    mkdir -p $out/{bin,lib}
    ln -s $server/sbin/mariadbd ${tools}/bin/{mariadb,mysql}{,*dump} $out/bin
    ln -s ${tools}/lib/x86_64-linux-gnu/libmariadb{3,.so.3} $out/lib
    ln -s $server/share $out
  '';

  # Debian's perl looks for its modules under /usr.
  perl = runCommand "perl" { } ''
    mkdir -p $out/bin
    printf '#!%s\nexec %s -I%s "$@"\n' ${shell} ${base}/bin/perl ${base}/lib/x86_64-linux-gnu/perl-base >$out/bin/perl
    chmod +x $out/bin/perl
  '';

  mkShell =
    { packages, ... }@attributes:
    derivation (
      {
        inherit system;
        name = "shell";
        builder = shell;
        outputs = [ "out" ];
        PATH = searchPath packages;
      }
      // removeAttrs attributes [ "packages" ]
    );

  mirror = {
    inherit system;
    boost = runCommand "boost" { files = lockedFiles (readLock "boost"); } "mkdir $out; tar -xf $files -C $out include";
    libraries = debianTree "libraries" [ ];
    engines = map (lock: {
      inherit (lock) family version;
      suite = lock.suite or null;
      tree = engineTree lock;
    }) (locksIn "engines");
    otherTools = debianTree "other-tools" [
      "iostat" "mpstat" "pgrep" "prlimit" "ps" "pt-mysql-summary" "setpriv" "sysbench" "taskset" "vmstat"
    ];
    otherMariadb = rec {
      lock = readLock "other-mariadb";
      server = builtins.head (builtins.filter (package: package.name == "mariadb-server-core") lock.packages);
      version = builtins.head (builtins.match "[0-9]+:([0-9.]+)-.*" server.version);
      tree = engineTree lock;
    };
    sources = map (lock: {
      inherit (lock) family version;
      inherit (builtins.head lock.packages) sha256;
      archive = builtins.head (lockedFiles lock);
    }) (locksIn "sources");
  };
}
