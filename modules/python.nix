# Test and lint tools stay out of the interpreter that measures.
pkgs:
let
  names = [
    "cryptography" "fastparquet" "jinja2" "matplotlib" "numpy" "pandas" "plotly" "psutil" "pydantic" "pymysql" "rich"
    "scipy" "typer"
  ];
  running = ps: map (name: ps.${name}) names;
  testing = ps: running ps ++ (with ps; [ hypothesis pytest ]);

  # nixpkgs has no stubs for PyMySQL.
  pymysqlStubs =
    ps:
    ps.types-pymysql or (ps.buildPythonPackage rec {
      pname = "types_pymysql";
      version = "1.1.0.20251220";
      format = "wheel";
      src = pkgs.fetchPypi {
        inherit pname version format;
        dist = "py3";
        python = "py3";
        sha256 = "fa1082af7dea6c53b6caa5784241924b1296ea3a8d3bd060417352c5e10c0618";
      };
    });
  typing = ps: testing ps ++ [ ps.mypy ps.pandas-stubs ps.types-psutil (pymysqlStubs ps) ];
in
{
  # Not withPackages, which would download a C compiler for its wrappers.
  forRunning = {
    inherit names;
    interpreter = "${pkgs.python3}/bin/python";
    path = pkgs.python3.pkgs.makePythonPath (running pkgs.python3.pkgs);
  };
  forTesting = pkgs.python3.withPackages testing;
  forBrowsing = pkgs.python3.withPackages (ps: testing ps ++ [ ps.pytest-xdist ps.selenium ]);
  forTyping = pkgs.python3.withPackages typing;
  # Every library that `nix flake check` uses, directly or through another.
  libraries = pkgs.python3.pkgs.requiredPythonModules (typing pkgs.python3.pkgs);
}
