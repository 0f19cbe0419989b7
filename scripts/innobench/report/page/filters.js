// The filter bar, which governs every section under it, and the start of the page.

const ALL = "";
const hiddenContenders = new Set();

function chosen(index) {
  const experiment = overview.experiments[index];
  return ["scenario", "workload"].every((name) => [ALL, experiment[name]].includes(byId(name).value));
}

function passes({ experiment, pool, contender }) {
  return (
    (experiment == null || chosen(experiment)) &&
    (pool == null || [ALL, String(pool)].includes(byId("tier").value)) &&
    (contender == null || !hiddenContenders.has(Number(contender)))
  );
}

// A choice that the new scenario lacks falls back to the first that it has.
function narrow(select, choices, fallback) {
  const before = select.options.length ? select.value : null;
  offer(select, choices.length > 1 ? [...choices, [ALL, "All"]] : choices);
  const known = [...select.options].some((option) => option.value === before);
  select.value = known && select.dataset.touched ? before : choices.length > 1 ? (fallback ?? choices[0][0]) : choices[0][0];
}

function narrowChoices() {
  const names = (experiments, field) => distinct(experiments.map((experiment) => experiment[field])).map((name) => [name, name]);
  narrow(byId("scenario"), names(overview.experiments, "scenario"));
  const inScenario = overview.experiments.filter(({ scenario }) => [ALL, scenario].includes(byId("scenario").value));
  narrow(byId("workload"), names(inScenario, "workload"));
  const pools = ascending(overview.points.filter(({ experiment }) => chosen(experiment)).map(({ pool }) => pool));
  narrow(byId("tier"), pools.map((pool) => [String(pool), overview.tiers[pool]]), ALL);
}

function applyFilters() {
  narrowChoices();
  const area = byId("filters").parentNode;
  const visible = (selector, root) => [...root.querySelectorAll(selector)].some((node) => !node.closest("[hidden]"));
  for (const node of area.querySelectorAll(".table, .group, tr")) node.hidden = !passes(node.dataset);
  for (const table of area.querySelectorAll(".table")) table.hidden = !visible("tbody tr", table);
  for (const figure of area.querySelectorAll("[data-chart]")) {
    const chart = overview.figures[figure.dataset.chart];
    const lines = chart.lines
      .map((line) => ({ ...line, dots: line.dots.map((dot) => (dot[4] == null || passes({ contender: overview.points[dot[4]].contender }) ? dot : [dot[0], null])) }))
      .filter((line) => line.dots.some((dot) => dot[1] != null));
    empty(figure);
    figure.hidden = !lines.length || !passes(figure.dataset);
    if (!figure.closest("[hidden]")) lineChart(figure, { ...chart, lines });
  }
  drawExplorer();
  for (const note of area.querySelectorAll(".nothing")) note.hidden = visible("figure, .table, summary", note.parentNode);
}

function contenderButtons() {
  const buttons = overview.contenders.map((contender, index) => {
    const onclick = () => show(() => hiddenContenders.delete(index) || hiddenContenders.add(index));
    return element("button", { type: "button", "aria-pressed": true, onclick }, sample(contender), contender.label);
  });
  const toggleAll = () => (hiddenContenders.size ? hiddenContenders.clear() : buttons.forEach((_, index) => hiddenContenders.add(index)));
  const all = element("button", { type: "button", id: "everyone", onclick: () => show(toggleAll) }, "Hide all");
  const show = (change) => {
    change();
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", !hiddenContenders.has(index)));
    all.textContent = hiddenContenders.size ? "Show all" : "Hide all";
    applyFilters();
  };
  return buttons.length > 3 ? [...buttons, all] : buttons;
}

if (byId("filters")) {
  byId("contenders").append(...contenderButtons());
  byId("filters").onchange = ({ target }) => {
    target.dataset.touched = true;
    applyFilters();
  };
  setUpExplorer();
  applyFilters();
}
for (const figure of document.querySelectorAll("[data-flame]")) flameGraph(figure, overview.figures[figure.dataset.flame]);
for (const figure of document.querySelectorAll("main > section [data-chart]")) lineChart(figure, overview.figures[figure.dataset.chart]);
