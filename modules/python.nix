# Test and lint tools stay out of the interpreter that measures.
pkgs:
let
  running = ps: with ps; [
    cryptography jinja2 matplotlib numpy pandas plotly psutil pydantic pymysql rich scipy typer
  ];
  testing = ps: running ps ++ (with ps; [ hypothesis pytest ]);
in
{
  forRunning = pkgs.python3.withPackages running;
  forTesting = pkgs.python3.withPackages testing;
  forBrowsing = pkgs.python3.withPackages (ps: testing ps ++ [ ps.selenium ]);
  forTyping = pkgs.python3.withPackages (ps: testing ps ++ (with ps; [ mypy pandas-stubs types-psutil types-pymysql ]));
}
