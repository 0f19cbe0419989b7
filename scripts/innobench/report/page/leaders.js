// Who leads where, among the contenders in view, and the first chart. contests.py has the rules and the letters.

const OUTCOMES = { u: "undecided", c: "close", t: "tie", a: "ahead", l: "lead" };

function outcomeOf({ ranked, values, standings, absent, higher }) {
  const inView = (index) => passes({ contender: overview.points[index].contender });
  const [best, ...others] = [...ranked.keys()].filter((place) => inView(ranked[place]));
  const gaps = absent.filter(inView);
  if (best == null) return { outcome: "none", points: [], opens: gaps[0], head: "No result" };
  const letterOf = (place) => standings[best][place - best - 1];
  const outcome = OUTCOMES[Object.keys(OUTCOMES).find((letter) => others.map(letterOf).includes(letter))] ?? "alone";
  const points = [best, ...others.filter((place) => !"la".includes(letterOf(place)))].map((place) => overview.points[ranked[place]]);
  const names = points.map(({ contender }) => overview.contenders[contender].short);
  const among = (names.length < 3 ? names : [names[0], `${names.length - 1} more`]).join(" and ");
  const gap = percent(Math.abs(values[best] / values[others[0] ?? best] - 1));
  const by = higher ? `by ${gap}` : `with ${gap} less p95`;
  const [head, detail] = {
    lead: [among, `leads ${by}`],
    ahead: [among, `ahead ${by}`],
    tie: ["Tie", among],
    undecided: ["Undecided", among],
    close: ["Too close", among],
    alone: [among, `${number(values[best])} ${higher ? "TPS" : "ms p95"}`],
  }[outcome];
  return { outcome, points, opens: ranked[best], head, detail: detail + (gaps.length ? ` (${gaps.length} missing)` : "") };
}

function contestCell(found) {
  if (found?.opens == null) return element("td", {}, "–");
  const { outcome, points, opens, head, detail } = found;
  const owners = points.map(({ contender }) => overview.contenders[contender]);
  const text = detail ? `${head}: ${detail}` : head;
  const title = owners.length > 1 ? `${head}: ${owners.map(({ label }) => label).join(", ")}` : text;
  const several = owners.length > 1;
  const dots = several ? owners.slice(0, 4).map(({ colour }) => element("i", { style: `--own:${colour}` })) : [];
  const group = `${owners.length} ${outcome === "tie" ? "tied" : head.toLowerCase()}`;
  const [top, bottom] = !several ? [head, detail] : overview.contenders.length === 2 ? [head, "both"] : [group, `${owners[0].short}…`];
  const attributes = { type: "button", title, "aria-label": title, onclick: () => openPoint(opens) };
  const button = element("button", attributes, element("b", {}, top, " ", dots), element("small", {}, bottom));
  return element("td", { class: outcome, "data-text": text, style: owners.length ? `--own:${owners[0].colour}` : "" }, button);
}

const pointOf = ({ ranked, absent }) => overview.points[ranked[0] ?? absent[0]];
const chartName = (index, pool) => `${index + 1}~${overview.tiers[pool]}`;

function grid(index, contests, seen, charted) {
  const { title, name, workload, meaning } = overview.experiments[index];
  const pools = ascending(contests.map((contest) => pointOf(contest).pool));
  const byLoad = contests.toSorted((a, b) => pointOf(a).rate - pointOf(b).rate || pointOf(a).threads - pointOf(b).threads);
  const rows = [...grouped(byLoad, (contest) => contest.load)].map(([load, own]) => {
    const found = pools.map((pool) => own.filter((contest) => pointOf(contest).pool === pool).map(outcomeOf)[0]);
    for (const one of found) seen.add(one?.outcome);
    return [element("th", { scope: "row" }, load), ...found.map(contestCell)];
  });
  const head = pools.map((pool) => {
    const chart = chartName(index, pool);
    const attributes = { type: "button", title: "Draw this tier", "data-chart": chart, "aria-pressed": chart === charted, onclick: () => address.set({ chart }) };
    return element("th", { scope: "col" }, element("button", attributes, `${overview.tiers[pool]} pool`));
  });
  const table = tableOf(title, [element("th", { scope: "col" }, element("small", {}, "Threads")), ...head], rows, { class: "grid" });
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
  const { name } = overview.experiments[index];
  for (const chart of row.charts) chart.caption = `${name[0].toUpperCase()}${name.slice(1)}: ${chart.title}`;
  return row.charts.length ? element("div", { class: "first-chart" }, chartRow(row)) : null;
}

function drawLeaders(root) {
  const inView = (contest) => [...contest.ranked, ...contest.absent].some((index) => passes(overview.points[index]));
  const shown = overview.experiments.map(({ contests }, index) => [index, contests.filter(inView)]).filter(([, own]) => own.length);
  if (!shown.length) return;
  const tiers = shown.flatMap(([index, own]) => ascending(own.map((contest) => pointOf(contest).pool)).reverse().map((pool) => ({ index, pool })));
  const charted = tiers.find(({ index, pool }) => chartName(index, pool) === address.get("chart")) ?? tiers[0];
  const seen = new Set();
  const grids = shown.map(([index, own]) => grid(index, own, seen, chartName(charted.index, charted.pool)));
  const key = Object.entries(overview.outcomes).filter(([outcome]) => seen.has(outcome));
  const entries = key.map(([outcome, meaning]) => element("span", {}, element("i", { class: outcome }), meaning));
  const basis = shown.some(([, own]) => own.some((contest) => !contest.higher)) ? "By throughput, or by p95 latency at a fixed rate." : "By throughput.";
  const legend = element("p", { class: "key" }, element("span", {}, basis), entries);
  root.append(element("div", { class: "grids" }, grids, legend), firstChart(charted) ?? "");
}
