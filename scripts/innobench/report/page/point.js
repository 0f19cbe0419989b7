// The panel for one point: each repeat's seconds, telemetry, bottleneck and raw files.

let runsCache;
const runs = () => (runsCache ??= JSON.parse(byId("runs").textContent));
const TRACK_COLOURS = ["#3b5bb5", "#8a93a3", "#a2609c", "#c77a1b"];

// The inverse of `pack` in packing.py.
function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));
  const codes = new DataView(bytes.buffer);
  const { steps, unity } = runs().packing;
  return Array.from({ length: bytes.length / 2 }, (_, place) => {
    const code = codes.getUint16(2 * place, true);
    return code === 0 ? null : code === 1 ? 0 : Math.exp((code - unity) / steps);
  });
}

const STALLS = { label: "Shaded: stalls", style: { colour: "#7a65a8", dash: "solid", marker: "square" } };

function timeChart([titleWord, unitWord, tracks], stalls, colour, about) {
  const [title, unit] = [runs().words[titleWord], runs().words[unitWord]];
  const lines = tracks.map(([name, first, step, packed], place) => {
    const style = { colour: tracks.length > 1 ? TRACK_COLOURS[place % 4] : colour, dash: place < 4 ? "solid" : "dot" };
    const y = unpack(packed);
    return { label: runs().words[name], style, y, x: y.map((_, index) => first + index * step) };
  });
  const legend = legendOf(stalls.length ? [...lines, STALLS] : lines, `-${shortName(title)}`);
  const shown = () => (legend.lines.length > 1 ? lines.filter(legend.shows) : lines);
  const step = tracks[0][2];
  const last = Math.max(...lines.map((line) => line.x.at(-1)));
  const build = (theme) => ({
    traces: shown().map(({ label, style, x, y }) => ({
      x,
      y,
      mode: y.length > 40 ? "lines" : "lines+markers",
      line: { color: theme.tint(style.colour), dash: style.dash, width: 1.3 },
      hovertext: y.map((value) => (value == null ? "" : literal(`${label}: ${number(value)} ${unit}`))),
      hoverinfo: "x+text",
    })),
    layout: {
      xaxis: axis(step > 1 ? `Seconds (one point per ${step} s)` : "Seconds", { rangemode: "tozero", dtick: last < 8 ? 1 : undefined }),
      yaxis: axis(unit, { rangemode: "tozero" }),
      hovermode: "x unified",
      shapes: (legend.shows(STALLS) ? stalls : []).map(([from, to]) => ({
        type: "rect", yref: "paper", y0: 0, y1: 1, x0: from - 0.5, x1: to + 0.5,
        fillcolor: STALLS.style.colour, opacity: 0.3, line: { color: STALLS.style.colour, width: 1 }, layer: "below",
      })),
    },
  });
  const isStalled = (second) => (stalls.some(([from, to]) => from <= second && second <= to) ? "yes" : "");
  const record = ({ label, y }) => (second, place) => ({ Run: about.context, Chart: title, Line: label, Second: second, Value: y[place] && +y[place].toPrecision(4), Unit: unit, Stall: isStalled(second) });
  const rows = () => shown().flatMap((line) => line.x.map(record(line)));
  const figure = plot(element("figure"), { ...about, title, rows }, legend, build);
  if (legend.lines.length > 1) figure.append(legend.node);
  return figure;
}

function rawFiles(run, source) {
  const start = runs().starts[run.start];
  const inside = (folder, { id, files }) => runs().words[files].filter((name) => name !== "SHA256SUMS").map((name) => `${folder}/${id}/${name}`);
  const paths = [...inside("cells", run), ...(start ? inside("starts", start) : [])];
  const links = paths.map((path) => element("a", { target: "_blank", rel: "noopener" }, path.split("/").at(-1)));
  const aim = () => {
    const base = source.place.replace(/^(?![/.]|https?:\/\/|file:\/\/)/i, "./").replace(/\/*$/, "/");
    links.forEach((link, place) => link.setAttribute("href", base + paths[place]));
  };
  const place = element("input", { value: source.place, spellcheck: false });
  place.oninput = () => {
    source.place = place.value;
    aim();
  };
  aim();
  const configuration = runs().words[start?.configuration];
  return [
    element("h3", {}, "Raw files"),
    element("p", { class: "files" }, links),
    element("p", { class: "note" }, element("label", {}, "The result directory, as seen from this page: ", place)),
    configuration && element("details", {}, element("summary", {}, "The server’s my.cnf"), element("pre", {}, configuration)),
  ];
}

function showRun(point, run) {
  const root = byId("point-run");
  const word = (index) => runs().words[index];
  const { label, colour } = overview.contenders[point.contender];
  const about = {
    context: `${label}: ${overview.experiments[point.experiment].title}, ${placeOf(point)}. ${run.title}`,
    caveat: ["This is one run.", run.fault || (run.flags?.length ? word(run.flags[0]) : "")].join(" "),
  };
  const charts = (panels) => element("div", { class: "charts" }, panels.map((panel) => timeChart(panel, run.stalls, colour, about)));
  const facts = (pairs) =>
    element("dl", { class: "facts" }, pairs.map(([name, value]) => element("div", {}, element("dt", {}, word(name)), element("dd", {}, value))));
  const note = (text) => element("p", { class: "note" }, text);
  const parts = [byId("point-repeats").hidden ? null : element("h3", {}, run.title), run.fault ? element("p", { class: "warning" }, prose(run.fault)) : null];
  if (run.files != null) {
    parts.push(
      facts(run.facts),
      element("ul", {}, run.flags.map((flag) => element("li", {}, prose(word(flag))))),
      run.seconds.length ? charts(run.seconds) : note("This run printed no per-second figures."),
      element("h3", {}, "Bottleneck and telemetry"),
      element("p", {}, prose(word(run.bottleneck))),
      run.costs.length ? note("For each transaction:") : null,
      facts(run.costs),
      run.telemetry.length ? charts(run.telemetry) : note("This run has no telemetry."),
      run.telemetry.length && run.unaligned ? note("These logs share no clock, so the telemetry may be shifted against the load.") : null,
      ...rawFiles(run, overview.sources[overview.experiments[point.experiment].source]),
    );
  }
  empty(root);
  root.append(...parts.filter(Boolean));
}

// A point's name in the address. It stays the same when the report is written again with more results.
function nameOf({ experiment, contender, pool, threads, rate }) {
  const { scenario, workload, source } = overview.experiments[experiment];
  const parts = [overview.contenders[contender].label, scenario, workload, overview.tiers[pool], threads, rate, source ? `#${source + 1}` : null];
  return parts.filter((part) => part != null).join("~");
}

const openPoint = (index) => address.go({ point: nameOf(overview.points[index]), repeat: null });

let runInView = null;

// What the charts draw for a point. The figures of its repeats come after it.
function meanOf({ basis, repeats, figures, clipped }) {
  if (repeats < 2) return [];
  const fact = ([metric, [value, low, high]]) => {
    const figure = (clipped.includes(metric) ? "≥ " : "") + number(value);
    return element("div", {}, element("dt", {}, overview.metrics[metric].title), element("dd", {}, figure), element("dd", { class: "note" }, bounds(low, high)));
  };
  const method = element("p", { class: "note" }, "These are geometric means. Under each is its 95% interval, unless the repeats differ too much to give one.");
  return [element("h3", {}, basis), element("dl", { class: "facts" }, Object.entries(figures).map(fact)), method, element("h3", {}, "Each repeat")];
}

// Make the panel show what the address names.
function showPoint() {
  const point = address.get("point") && overview.points.find((one) => nameOf(one) === address.get("point"));
  const own = point ? runs().points[point.index] : [];
  const run = own[address.get("repeat") - 1] ?? own[0] ?? null;
  if (run === runInView) return;
  const samePoint = own.includes(runInView);
  runInView = run;
  if (!run) return byId("point").close();
  if (!samePoint) {
    byId("point-title").textContent = `${overview.contenders[point.contender].label}: ${placeOf(point)}`;
    byId("point-where").textContent = `${overview.experiments[point.experiment].title}.${point.repeats < 2 ? ` ${point.basis}.` : ""}`;
    byId("point-mean").replaceChildren(...meanOf(point));
    const button = ({ title }, place) => element("button", { onclick: () => address.set({ repeat: place ? place + 1 : null }) }, title);
    byId("point-repeats").replaceChildren(...own.map(button));
    byId("point-repeats").hidden = own.length < 2;
    if (!byId("point").open) byId("point").showModal();
    byId("point").scrollTop = 0;
  }
  [...byId("point-repeats").children].forEach((button, place) => button.setAttribute("aria-pressed", own[place] === run));
  showRun(point, run);
}

// Closing undoes the step that opened it, so that Back does not open it again.
byId("point").onclose = () => {
  if (!runInView || byId("point").open) return;
  runInView = null;
  address.undo({ point: null, repeat: null });
};

byId("point").onclick = ({ target, clientX, clientY }) => {
  const box = target.getBoundingClientRect();
  const outside = clientX < box.left || clientX > box.right || clientY < box.top || clientY > box.bottom;
  if (target === byId("point") && outside) target.close();
};
