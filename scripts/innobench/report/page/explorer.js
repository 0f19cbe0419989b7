// The main charts: one metric against one dimension, with a chart for each level of the other two.

const DIMENSIONS = {
  threads: { title: "Threads", tick: String, phrase: (threads) => counted(threads, "thread") },
  pool: { title: "Buffer pool tier", tick: (pool) => overview.tiers[pool], phrase: (pool) => `${overview.tiers[pool]} pool` },
  rate: { title: "Offered rate, TPS", tick: (rate) => wholeNumbers.format(rate), phrase: (rate) => `${wholeNumbers.format(rate)} TPS offered` },
};

const OF_RATIOS = "Where a point has a verdict, its ratio and its bar are those of the verdict. Any other is the ratio of two means, and has no bar.";

function placeOf(point, without) {
  return ["pool", "threads", "rate"]
    .filter((name) => name !== without && point[name] != null)
    .map((name) => DIMENSIONS[name].phrase(point[name]))
    .join(", ");
}

// With `base`, each dot is the ratio and the interval of its verdict. One without a verdict is the ratio of the means.
function facet(title, points, along, metric, base) {
  const levels = ascending(points.map((point) => point[along]));
  const categories = levels.map(DIMENSIONS[along].tick);
  const byContender = grouped(points, (point) => point.contender);
  const at = (contender, level) => byContender.get(contender)?.find((point) => point[along] === level);
  const dot = (contender) => (level, place) => {
    const point = at(contender, level);
    const [value = null, low = null, high = null] = point?.figures[metric] ?? [];
    if (base == null) return [categories[place], value, low, high, point?.index];
    const judged = judgedRatio(point, base, metric);
    if (judged) return [categories[place], ...judged, point.index];
    const divisor = at(base, level)?.figures[metric]?.[0];
    return [categories[place], value != null && divisor ? value / divisor : null, null, null, point?.index];
  };
  const lines = ascending([...byContender.keys()])
    .filter((contender) => passes({ contender }))
    .map((contender) => ({ label: overview.contenders[contender].label, style: overview.contenders[contender], dots: levels.map(dot(contender)) }));
  const y = base == null ? overview.metrics[metric].title : `${overview.metrics[metric].title.replace(/, ms$/, "")} ÷ baseline`;
  return { title, x: DIMENSIONS[along].title, y, metric, categories, lines };
}

// `points` are of one experiment, with those of hidden contenders.
function rowOf(points, along, metric, asRatios) {
  const { title, caveat, source } = overview.experiments[points[0].experiment];
  const hasZero = asRatios && points.some((point) => point.contender === baselineOf(source) && point.figures[metric]?.[0] === 0);
  const base = asRatios && !hasZero ? baselineOf(source) : null;
  const facets = grouped(points.toSorted((a, b) => a.pool - b.pool || a.rate - b.rate || a.threads - b.threads), (point) => placeOf(point, along));
  const charts = [...facets].map(([place, own]) => facet(place, own, along, metric, base)).filter((chart) => chart.lines.length);
  const isWide = ({ lines }) => {
    const values = lines.flatMap((line) => line.dots.map((dot) => dot[1])).filter(Boolean);
    return Math.max(...values) > overview.wideLatencies * Math.min(...values);
  };
  const baseline = overview.contenders[base]?.label;
  const note = hasZero && `The baseline has 0 ${overview.metrics[metric].name}, and nothing can be divided by 0. These are the measured values.`;
  return { title: baseline ? `${title}, against ${baseline}` : title, caveat, baseline, note, charts, logarithmic: metric.endsWith("_ms") && charts.some(isWide) };
}

// The same points as a table, which a keyboard can reach and which also opens failed runs.
function numbers(row, chart) {
  const cell = ([, value, low, high, index]) => {
    if (index == null) return element("td", { class: "n" }, "–");
    const { gap, clipped } = overview.points[index];
    const text = value == null ? gap : `${clipped.includes(chart.metric) ? "≥ " : ""}${number(value)}`;
    const interval = element("div", { class: "note" }, bounds(low, high));
    return element("td", { class: "n", "data-text": text }, element("button", { onclick: () => openPoint(index) }, text), interval);
  };
  const head = [element("th", {}, chart.x), ...chart.categories.map((name) => element("th", { class: "n" }, name))];
  const rows = chart.lines.map(({ label, dots }) => [element("th", { scope: "row" }, label), ...dots.map(cell)]);
  const saving = () => saveRecords(`${fullTitleOf(chart)} by ${chart.x} ${row.title}`, chartRecords(row, chart, chart.lines));
  return tableOf(fullTitleOf(chart), head, rows, {}, saving);
}

function drawExplorer(root) {
  const along = choice("axis");
  const points = overview.points.filter((point) => point[along] != null && passes({ ...point, contender: null }));
  for (const [index, own] of grouped(points, (point) => point.experiment)) {
    const row = rowOf(own, along, choice("metric"), choice("scale") === "ratios");
    if (!row.charts.length) continue;
    const fold = lazyFold(`numbers ${index}`, "The numbers in these charts", () => row.charts.map((chart) => numbers(row, chart)));
    const dots = row.charts.flatMap((chart) => chart.lines.flatMap((line) => line.dots)).filter((dot) => dot[1] != null);
    const allZero = dots.length && dots.every((dot) => dot[1] === 0);
    const note = allZero ? `Every contender in view has 0 ${overview.metrics[choice("metric")].name}, at every point.` : row.note;
    root.append(element("h3", {}, row.title), note ? element("p", {}, note) : "", ...(allZero ? [] : chartRow(row)));
    root.append(element("p", { class: "note" }, overview.experiments[index].basis, row.baseline ? ` ${OF_RATIOS}` : ""), fold);
  }
}
