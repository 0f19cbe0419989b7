"""Small made-up shards of one campaign, written as the runner writes them."""

from innobench.model.cell import Cell, CellKey, Start
from innobench.model.contender import Contender
from innobench.model.engine import Closure, Engine
from innobench.model.host import Host
from innobench.model.manifest import Environment, Manifest
from innobench.results.writer import Writer
from support.synthetic import sysbench_log

NAMES = ("old", "new")
PLANNED = [
    CellKey(
        id=f"{name}_t{threads}_r{repeat}",
        scenario="rw-local",
        workload="oltp_read_write",
        buffer_pool_bytes=2**26,
        threads=threads,
        contender=name,
        tier="64M",
        repeat=repeat,
    )
    for repeat in (1, 2)
    for name in NAMES
    for threads in (1, 4)
]


def closure(name, content="a"):
    path = f"/nix/store/{'0' * 32}-{name}"
    return Closure(path=path, nar_hash=f"sha256-{content}", requisites={path: f"sha256-{content}"})


def contenders(content="a"):
    engine = Engine(id="mysql-8.4.2", family="mysql", version="8.4.2", origin="conda-forge")
    return [Contender(id=name, label=name, engine=engine, closure=closure("mysql", content)) for name in NAMES]


def write_shard(root, repeat, *, host=None, cells=None, failed=(), raw="", fingerprint="rows", seal=True, **changes):
    host = host or f"node{repeat}"
    manifest = Manifest(
        origin="run",
        name="made-up",
        seed=1,
        suite={"duration": 2, "dataset": {"rows": 1000}},
        contenders=contenders(),
        planned=PLANNED,
        shard=(repeat, 2),
        hosts={host: Host(name=host)},
        environment=Environment(package_set="mirror", closures={"innobench": closure("innobench")}),
    )
    manifest = Manifest(**{**dict(manifest), **changes})
    writer = Writer(root, durable=False)
    writer.write_manifest(manifest)
    (root / "source").mkdir()
    (root / "source" / "flake.nix").write_text("{ outputs = _: { }; }\n")
    for key in PLANNED:
        if key.repeat != repeat or (cells is not None and key.id not in cells):
            continue
        facts = key.model_dump() | {"host": host, "dataset_fingerprint": fingerprint}
        start = Start(**facts | {"id": f"{key.contender}_r{repeat}"})
        if not (root / "starts" / start.id).exists():
            (writer.stage("start") / "my.cnf").write_text("[mysqld]\n")
            writer.publish_start(root / ".staging" / "start", start)
        (writer.stage("cell") / "sysbench.txt").write_text(f"{sysbench_log(100)}output of {key.id}{raw}\n")
        status = "failed" if key.id in failed else "ok"
        writer.publish_cell(root / ".staging" / "cell", Cell(**facts, status=status, start=start.id))
    if seal:
        writer.seal()
    return root
