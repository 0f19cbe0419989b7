// The grid of who leads where, and the first chart.

function contestCell(found) {
  if (found?.opens == null) return element("td", {}, "–");
  const { outcome, points, opens, head, detail } = found;
  const owners = points.map(({ contender }) => overview.contenders[contender]);
  const text = detail ? `${head}: ${detail}` : head;
  const title = owners.length > 1 ? `${head}: ${owners.map(({ label }) => label).join(", ")}` : text;
  const several = owners.length > 1;
  const dots = several ? owners.slice(0, 4).map(({ colour }) => element("i", { style: `--own:${colour}` })) : [];
  const group = `${owners.length} ${outcome === "tie" ? "tied" : head[0].toLowerCase() + head.slice(1)}`;
  const [top, bottom] = !several ? [head, detail] : overview.contenders.length - filters.hidden.size === 2 ? [head, "both"] : [group, `${owners[0].short}…`];
  const attributes = { type: "button", title, "aria-label": title, onclick: () => openPoint(opens) };
  const button = element("button", attributes, element("b", {}, top, " ", element("span", {}, dots)), element("small", {}, bottom));
  return element("td", { class: outcome, "data-text": text, style: owners.length ? `--own:${owners[0].colour}` : "" }, button);
}

const chartName = (index, pool) => `${index + 1}~${overview.tiers[pool]}`;

function grid(index, contests, seen, charted) {
  const { title, name, scenario, workload, meaning } = overview.experiments[index];
  const pools = ascending(contests.map((contest) => pointOf(contest).pool));
  const byLoad = contests.toSorted((a, b) => pointOf(a).rate - pointOf(b).rate || pointOf(a).threads - pointOf(b).threads);
  const rows = [...grouped(byLoad, (contest) => contest.load)].map(([load, own]) => {
    const found = pools.map((pool) => own.filter((contest) => pointOf(contest).pool === pool).map((contest) => outcomeOf(contest))[0]);
    for (const result of found) seen.add(result?.outcome);
    return [element("th", { scope: "row" }, load), ...found.map(contestCell)];
  });
  const head = pools.map((pool) => {
    const chart = chartName(index, pool);
    const attributes = { type: "button", title: "Draw this tier", "data-chart": chart, "aria-pressed": chart === charted, onclick: () => address.set({ chart }) };
    return element("th", { scope: "col" }, element("button", attributes, `${overview.tiers[pool]} pool`));
  });
  const records = () =>
    byLoad.map((contest) => {
      const { pool, threads, rate } = pointOf(contest);
      const place = { Scenario: scenario, Workload: workload, Pool: overview.tiers[pool], Threads: threads, "Offered TPS": rate };
      return { ...place, Metric: overview.metrics[contest.metric].title, Outcome: outcomeOf(contest).inFull };
    });
  const saving = () => saveRecords(`Who leads by ${overview.metrics[contests[0].metric].name} ${title}`, records());
  const table = tableOf(title, [element("th", { scope: "col" }, element("small", {}, "Threads")), ...head], rows, { class: "grid" }, saving);
  const label = table.querySelector(".caption span");
  label.replaceChildren(name[0].toUpperCase() + name.slice(1), element("small", { title: meaning }, ` ${workload}`));
  table.style.setProperty("--tiers", pools.length);
  return table;
}

// The sweep's chart for the heaviest load of this tier, if there is a sweep.
function sweepRow(index, pool) {
  const isHere = (chart) => chart.pool === pool && chart.lines[0].dots.some((dot) => overview.points[dot[4]]?.experiment === index);
  const row = [...document.querySelectorAll("#sweep [data-charts]")].map(chartsInView).find(({ charts }) => charts.some(isHere));
  return row && { ...row, charts: row.charts.slice(-1) };
}

function firstChart({ index, pool }) {
  const points = overview.points.filter((point) => point.experiment === index && point.pool === pool);
  const unlimited = points.filter((point) => point.rate == null);
  const most = Math.max(...points.map((point) => point.threads));
  const [own, along] = unlimited.length ? [unlimited, "threads"] : [points.filter((point) => point.threads === most), "rate"];
  const row = sweepRow(index, pool) ?? rowOf(own, along, !unlimited.length && choice("metric") === "tps" ? "p95_ms" : choice("metric"), false);
  const { name, workload } = overview.experiments[index];
  for (const chart of row.charts) chart.caption = `${name[0].toUpperCase()}${name.slice(1)}, ${workload}: ${chart.title}`;
  return row.charts.length ? element("div", { class: "first-chart" }, chartRow(row)) : null;
}

function drawLeaders(root) {
  const shown = [...overview.experiments.keys()].map((index) => [index, contestsInView(index)]).filter(([, own]) => own.length);
  if (!shown.length) return;
  const tiers = shown.flatMap(([index, own]) => ascending(own.map((contest) => pointOf(contest).pool)).reverse().map((pool) => ({ index, pool })));
  const charted = tiers.find(({ index, pool }) => chartName(index, pool) === address.get("chart")) ?? tiers[0];
  const seen = new Set();
  const grids = shown.map(([index, own]) => grid(index, own, seen, chartName(charted.index, charted.pool)));
  const key = Object.entries(overview.outcomes).filter(([outcome]) => seen.has(outcome));
  const entries = key.map(([outcome, meaning]) => element("span", {}, element("i", { class: outcome }), meaning));
  const metrics = distinct(shown.flatMap(([, own]) => own.map((contest) => contest.metric)));
  const paced = (metric) => (metric === "p95_ms" && metrics.length > 1 ? " at a fixed rate" : "");
  const basis = `By ${metrics.map((metric) => overview.metrics[metric].name + paced(metric)).join(", or by ")}.`;
  const legend = element("p", { class: "key" }, element("span", {}, basis), entries);
  root.append(element("div", { class: "grids" }, grids, legend), firstChart(charted) ?? "");
}
