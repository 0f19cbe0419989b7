// The start of the report's page, and what follows a change of its view.

const LIVE = { leaders: drawLeaders, explorer: drawExplorer, configurations: drawConfigurations };
const scopedParts = [...document.querySelectorAll("[data-experiments], [data-tiers], [data-contenders], [data-baselines]")];
const writtenTables = [...document.querySelectorAll(".table")];
const findings = [...document.querySelectorAll("#findings [data-rank]")].sort((a, b) => a.dataset.rank - b.dataset.rank);

// The first few that the filters leave stand in the open, and the rest in the fold.
function arrangeFindings() {
  const [open, folded] = document.querySelectorAll("#findings .claims");
  if (!folded) return;
  const first = findings.filter((node) => !node.hidden).slice(0, byId("findings").dataset.most);
  open.replaceChildren(...first);
  folded.replaceChildren(...findings.filter((node) => !first.includes(node)));
  const more = folded.querySelectorAll(":scope > :not([hidden])").length;
  folded.parentNode.hidden = !more;
  folded.parentNode.firstChild.textContent = counted(more, "more finding");
}

function drawLive(name) {
  const root = byId(`${name}-live`);
  if (!root) return;
  const chart = root.contains(document.activeElement) && document.activeElement.dataset.chart;
  empty(root);
  LIVE[name](root);
  if (chart) [...root.querySelectorAll("[data-chart]")].find((button) => button.dataset.chart === chart)?.focus({ preventScroll: true });
}

function applyFilters() {
  for (const node of scopedParts) node.hidden = !inScope(node.dataset);
  for (const table of writtenTables) table.hidden = !table.querySelector("tbody tr:not([hidden])");
  arrangeFindings();
  for (const node of document.querySelectorAll("[data-charts]")) drawCharts(node);
  Object.keys(LIVE).forEach(drawLive);
  for (const note of document.querySelectorAll(".nothing")) {
    const content = note.parentNode.querySelectorAll("figure, .table, summary, .claims > div, h3, pre, .warning");
    note.hidden = [...content].some((node) => !node.closest("[hidden]"));
  }
}

let viewInForce, chartInForce;

function followFilters() {
  readFilters();
  const view = JSON.stringify([filters.chosen, [...filters.hidden]]);
  if (view !== viewInForce) applyFilters();
  else if (address.get("chart") !== chartInForce) drawLive("leaders");
  [viewInForce, chartInForce] = [view, address.get("chart")];
}

offerTables(document);
for (const figure of document.querySelectorAll("[data-flame]")) flameGraph(figure, overview.figures[figure.dataset.flame]);
byId("option")?.addEventListener("input", () => drawLive("configurations"));
if (overview.points.length) {
  setUpFilters();
  address.followers.push(followFilters, showPoint);
}
address.start();
