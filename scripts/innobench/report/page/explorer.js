// The main charts: one metric against one dimension, with a chart for each level of the other two.

const DIMENSIONS = {
  threads: { title: "Threads", tick: String, phrase: (threads) => counted(threads, "thread") },
  pool: { title: "Buffer pool tier", tick: (pool) => overview.tiers[pool], phrase: (pool) => `${overview.tiers[pool]} pool` },
  rate: { title: "Offered rate, TPS", tick: (rate) => wholeNumbers.format(rate), phrase: (rate) => `${wholeNumbers.format(rate)} TPS offered` },
};

function placeOf(point, without) {
  return ["pool", "threads", "rate"]
    .filter((name) => name !== without && point[name] != null)
    .map((name) => DIMENSIONS[name].phrase(point[name]))
    .join(", ");
}

const lineOf = (contender) => ({ label: overview.contenders[contender].label, style: overview.contenders[contender] });

function facet(title, points, along, metric) {
  const levels = ascending(points.map((point) => point[along]));
  const categories = levels.map(DIMENSIONS[along].tick);
  const lines = [...grouped(points, (point) => point.contender)]
    .sort(([a], [b]) => a - b)
    .map(([contender, own]) => ({
      ...lineOf(contender),
      dots: levels.map((level, place) => {
        const point = own.find((candidate) => candidate[along] === level);
        const [value = null, low = null, high = null] = point?.figures[metric] ?? [];
        return [categories[place], value, low, high, point?.index];
      }),
    }));
  const values = points.flatMap((point) => point.figures[metric]?.slice(0, 1) ?? []);
  const logarithmic = metric.endsWith("_ms") && Math.max(...values) > overview.wideLatencies * Math.min(...values);
  return { title, x: DIMENSIONS[along].title, y: overview.metrics[metric], metric, categories, lines, logarithmic };
}

// The same points as a table, which a keyboard can reach and which also opens failed runs.
function numbers(chart) {
  const cell = ([, value, low, high, index]) => {
    if (index == null) return element("td", { class: "n" }, "–");
    const { gap, clipped } = overview.points[index];
    const text = value == null ? gap : `${clipped.includes(chart.metric) ? "≥ " : ""}${number(value)}`;
    const interval = low == null ? null : element("div", { class: "note" }, bounds(low, high));
    return element("td", { class: "n" }, element("button", { onclick: () => openPoint(index) }, text), interval);
  };
  const head = [element("th", {}, chart.x), ...chart.categories.map((name) => element("th", { class: "n" }, name))];
  const rows = chart.lines.map(({ label, dots }) => element("tr", {}, element("th", { scope: "row" }, label), dots.map(cell)));
  const table = element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows));
  const caption = element("p", { class: "caption" }, `${chart.y}: ${chart.title}`);
  return element("div", { class: "table" }, caption, element("div", { class: "scroll" }, table));
}

let numbersOpen = false;

function numbersFold(charts) {
  const fold = element("details", { class: "numbers" }, element("summary", {}, "The numbers in these charts"));
  fold.ontoggle = () => {
    numbersOpen = fold.open;
    if (fold.children.length === 1) fold.append(...charts.map(numbers));
  };
  fold.open = numbersOpen;
  return fold;
}

function drawExplorer() {
  const [root, along, metric] = [byId("explorer"), byId("axis").value, byId("metric").value];
  empty(root);
  const points = overview.points.filter((point) => point[along] != null && passes(point));
  for (const [index, own] of grouped(points, (point) => point.experiment)) {
    const { title, basis } = overview.experiments[index];
    const facets = grouped(own, (point) => placeOf(point, along));
    const charts = [...facets].map(([place, members]) => facet(place, members, along, metric));
    root.append(
      element("h3", {}, title),
      element("div", { class: "charts" }, charts.map((chart) => lineChart(element("figure"), chart, false))),
      legendOf(ascending(own.map(({ contender }) => contender)).map(lineOf)),
      element("p", { class: "note" }, basis),
      numbersFold(charts),
    );
  }
}

function setUpExplorer() {
  const levels = (name) => distinct(overview.points.map((point) => point[name])).filter((level) => level != null);
  const axes = Object.keys(DIMENSIONS).filter((name) => levels(name).length);
  offer(byId("metric"), Object.entries(overview.metrics));
  offer(byId("axis"), axes.map((name) => [name, DIMENSIONS[name].title]));
  byId("axis").value = axes.find((name) => levels(name).length > 1) ?? "threads";
  byId("view").onchange = applyFilters;
}
