// The panel for one point: each repeat's seconds, telemetry, bottleneck and raw files.

let runsCache;
const runs = () => (runsCache ??= JSON.parse(byId("runs").textContent));
const TRACK_COLOURS = ["#3b4a8c", "#8a93a3", "#a2609c", "#1c2330"];

// The inverse of `pack` in tracks.py.
function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));
  const codes = new DataView(bytes.buffer);
  const { steps, unity } = runs().packing;
  return Array.from({ length: bytes.length / 2 }, (_, place) => {
    const code = codes.getUint16(2 * place, true);
    return code === 0 ? null : code === 1 ? 0 : Math.exp((code - unity) / steps);
  });
}

function timeChart([titleWord, unitWord, tracks], stalls, colour) {
  const [title, unit] = [runs().words[titleWord], runs().words[unitWord]];
  const legend = [];
  const traces = tracks.map(([name, first, step, packed], place) => {
    const label = runs().words[name];
    const style = { colour: tracks.length > 1 ? TRACK_COLOURS[place % 4] : colour, dash: place < 4 ? "solid" : "dot" };
    const y = unpack(packed);
    if (tracks.length > 1) legend.push({ label, style });
    return {
      x: y.map((_, index) => first + index * step),
      y,
      mode: y.length > 40 ? "lines" : "lines+markers",
      line: { color: style.colour, dash: style.dash, width: 1.3 },
      hovertext: y.map((value) => (value == null ? "" : literal(`${label}: ${number(value)} ${unit}`))),
      hoverinfo: "x+text",
    };
  });
  const shapes = stalls.map(([from, to]) => ({
    type: "rect", yref: "paper", y0: 0, y1: 1, x0: from - 0.5, x1: to + 0.5,
    fillcolor: "#7a65a8", opacity: 0.3, line: { color: "#7a65a8", width: 1 }, layer: "below",
  }));
  if (shapes.length) legend.push({ label: "Shaded: stalls", style: { colour: "#7a65a8", dash: "solid", marker: "square" } });
  const step = tracks[0][2];
  const last = Math.max(...traces.map((trace) => trace.x.at(-1)));
  const layout = {
    xaxis: axis(step > 1 ? `Seconds (one point per ${step} s)` : "Seconds", { rangemode: "tozero", dtick: last < 8 ? 1 : undefined }),
    yaxis: axis(unit, { rangemode: "tozero" }),
    shapes,
  };
  return plot(element("figure"), title, traces, layout, legend);
}

function rawFiles(run, source) {
  const start = runs().starts[run.start];
  const paths = runs().words[run.files].map((name) => `cells/${run.id}/${name}`);
  if (start) paths.push(...runs().words[start.files].map((name) => `starts/${start.id}/${name}`));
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
  const charts = (panels, stalls) =>
    element("div", { class: "charts" }, panels.map((panel) => timeChart(panel, stalls, overview.contenders[point.contender].colour)));
  const facts = (pairs) =>
    element("dl", { class: "facts" }, pairs.map(([name, value]) => element("div", {}, element("dt", {}, word(name)), element("dd", {}, value))));
  const note = (text) => element("p", { class: "note" }, text);
  const parts = [run.fault ? element("p", { class: "warning" }, run.fault) : null];
  if (run.files != null) {
    parts.push(
      facts(run.facts),
      element("ul", {}, run.flags.map((flag) => element("li", {}, word(flag)))),
      run.seconds.length ? charts(run.seconds, run.stalls) : note("This run printed no per-second figures."),
      element("h3", {}, "Bottleneck and telemetry"),
      element("p", {}, word(run.bottleneck)),
      run.costs.length ? note("For each transaction:") : null,
      facts(run.costs),
      run.telemetry.length ? charts(run.telemetry, []) : note("This run has no telemetry."),
      run.telemetry.length && run.unaligned ? note("These logs share no clock, so the telemetry may be shifted against the load.") : null,
      ...rawFiles(run, overview.sources[overview.experiments[point.experiment].source]),
    );
  }
  empty(root);
  root.append(...parts.filter(Boolean));
}

function openPoint(index) {
  const point = overview.points[index];
  const own = runs().points[index];
  byId("point-title").textContent = `${overview.contenders[point.contender].label}: ${placeOf(point)}`;
  byId("point-where").textContent = `${overview.experiments[point.experiment].title}. ${point.basis}.`;
  const buttons = own.map((run, place) => {
    const onclick = () => {
      buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === place));
      showRun(point, run);
    };
    return element("button", { onclick }, run.title);
  });
  byId("point-repeats").replaceChildren(...buttons);
  byId("point-repeats").hidden = own.length < 2;
  byId("point").showModal();
  byId("point").scrollTop = 0;
  buttons[0].click();
}

byId("point").onclick = ({ target, clientX, clientY }) => {
  const box = target.getBoundingClientRect();
  const outside = clientX < box.left || clientX > box.right || clientY < box.top || clientY > box.bottom;
  if (target === byId("point") && outside) target.close();
};
