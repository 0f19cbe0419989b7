// The filter bar, which governs every section. Its state is the address, and a value that fits no choice is ignored.

const NO_CHOICE = -1;
const ALL = ["", "All"];
const filters = { chosen: {}, hidden: new Set() };
const choice = (name) => filters.chosen[name];

const matching = (names) => overview.experiments.filter((one) => names.every((name) => !choice(name) || choice(name) === one[name]));
const levelsOf = (name) => distinct(overview.points.map((point) => point[name])).filter((level) => level != null);
const chartViews = () => [...address.read().keys()].filter(isChartView);
const contenderNamed = (label) => overview.contenders.findIndex((contender) => contender.label === label);

// A baseline that the reader hides gives way to the next, unless the reader has chosen it.
const inViewFirst = (indexes) => indexes.toSorted((a, b) => filters.hidden.has(a) - filters.hidden.has(b));

function baselineOf(source) {
  const { baselines } = overview.sources[source];
  return baselines.find((index) => index === contenderNamed(choice("baseline"))) ?? inViewFirst(baselines)[0];
}

// The choices of each list, as [value, label]. The first is the default, and each depends on those before it.
const CHOICES = {
  scenario: () => [ALL, ...distinct(matching([]).map((one) => one.scenario)).map((name) => [name, `${overview.scenarios[name]} (${name})`])],
  workload: () => [ALL, ...distinct(matching(["scenario"]).map((one) => one.workload)).map((name) => [name, name])],
  tier() {
    const experiments = matching(["scenario", "workload"]);
    const pools = overview.points.filter((point) => experiments.includes(overview.experiments[point.experiment])).map((point) => point.pool);
    return [ALL, ...ascending(pools).map((pool) => [overview.tiers[pool], overview.tiers[pool]])];
  },
  baseline() {
    const labels = (indexes) => distinct(indexes).map((index) => overview.contenders[index].label);
    const own = labels(overview.sources.flatMap(({ baselines }) => inViewFirst(baselines).slice(0, 1)));
    const offered = labels(overview.sources.flatMap(({ baselines }) => inViewFirst(baselines))).map((label) => [label, overview.contenders[contenderNamed(label)].short]);
    return own.length > 1 ? [["", "Each campaign’s own"], ...offered] : offered;
  },
  metric: () => overview.offered.map((key) => [key, overview.metrics[key].title]),
  axis() {
    const axes = Object.keys(DIMENSIONS).filter((name) => levelsOf(name).length);
    return axes.sort((a, b) => (levelsOf(b).length > 1) - (levelsOf(a).length > 1)).map((name) => [name, DIMENSIONS[name].title]);
  },
  scale: () => [["values", "measured values"], ...(overview.contenders.length > 1 ? [["ratios", "ratios to the baseline"]] : [])],
};

function readFilters() {
  filters.hidden = new Set(address.read().getAll("hide").map(contenderNamed).filter((index) => index >= 0));
  for (const [name, offered] of Object.entries(CHOICES)) {
    const [choices, select] = [offered(), byId(name)];
    filters.chosen[name] = (choices.find(([value]) => value === address.get(name)) ?? choices[0])[0];
    offer(select, choices);
    select.value = choice(name);
    select.parentNode.hidden = choices.filter((one) => one !== ALL).length < 2 && select.selectedIndex === 0;
  }
  const all = overview.contenders.length;
  byId("chooser").firstChild.textContent = filters.hidden.size ? `${all - filters.hidden.size} of ${all} contenders` : all === 2 ? "Both contenders" : `All ${all} contenders`;
  byId("contenders").querySelectorAll("input").forEach((box, index) => (box.checked = !filters.hidden.has(index)));
  byId("everyone").textContent = filters.hidden.size ? "Show all" : "Hide all";
  byId("reset-view").hidden = !filters.hidden.size && !chartViews().length && Object.keys(CHOICES).every((name) => byId(name).selectedIndex === 0);
  byId("unfold").textContent = byId("reset-view").hidden ? "Filters" : "Filters (in use)";
}

function passes({ experiment, pool, contender }) {
  return (
    (experiment == null || ["scenario", "workload"].every((name) => !choice(name) || choice(name) === overview.experiments[experiment][name])) &&
    (pool == null || !choice("tier") || choice("tier") === overview.tiers[pool]) &&
    !filters.hidden.has(contender)
  );
}

// `data` is what html.py makes of a Scope.
function inScope({ experiments, tiers, contenders, baselines, metrics, allOf, without }) {
  const some = (values, test) => !values || values.split(" ").map(Number).some(test);
  const isHidden = (contender) => filters.hidden.has(contender);
  return (
    some(experiments, (experiment) => passes({ experiment })) &&
    some(tiers, (pool) => (choice("tier") ? overview.tiers[pool] === choice("tier") : pool === NO_CHOICE)) &&
    (!metrics || metrics.split(" ").includes(choice("metric"))) &&
    some(contenders, (contender) => !isHidden(contender)) &&
    !(allOf && some(allOf, isHidden)) &&
    some(without, isHidden) &&
    some(baselines, (index) => index === baselineOf(overview.experiments[parseInt(experiments)]?.source ?? 0))
  );
}

function setUpFilters() {
  const hide = (indexes) => address.set({ hide: indexes.map((index) => overview.contenders[index].label) });
  const everyone = [...overview.contenders.keys()];
  const box = (contender, index) => {
    const onchange = () => hide(everyone.filter((other) => filters.hidden.has(other) !== (other === index)));
    return element("label", {}, element("input", { type: "checkbox", onchange }), sample(contender), contender.label);
  };
  const all = element("button", { type: "button", id: "everyone", onclick: () => hide(filters.hidden.size ? [] : everyone) });
  byId("contenders").append(all, ...overview.contenders.map(box));
  byId("chooser").hidden = everyone.length < 2;
  for (const name of Object.keys(CHOICES)) byId(name).onchange = ({ target }) => address.set({ [name]: target.selectedIndex ? target.value : null });
  byId("reset-view").onclick = () => address.set(Object.fromEntries(["hide", ...Object.keys(CHOICES), ...chartViews()].map((name) => [name, null])));
  byId("unfold").onclick = ({ target }) => target.setAttribute("aria-expanded", byId("filters").classList.toggle("unfolded"));
  byId("filters").hidden = false;
  // Whatever gets the focus, or is linked to, is then scrolled clear of the bar.
  const clear = () => document.documentElement.style.setProperty("--bar", `${byId("filters").offsetHeight + 12}px`);
  new ResizeObserver(clear).observe(byId("filters"));
  clear();
}
