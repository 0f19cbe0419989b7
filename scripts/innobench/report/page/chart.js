// What all charts share. Plotly reads a subset of HTML in every string, so each one passes through `literal`.

const literal = (text) => String(text).replace(/[&<>%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function axis(title, more) {
  return {
    title: { text: literal(title), standoff: 8 },
    automargin: true,
    separatethousands: true,
    exponentformat: "none",
    fixedrange: matchMedia("(pointer: coarse)").matches,
    ...more,
  };
}

// A click on an entry hides or shows its line, in all the charts whose legends have this `name`. The address lists them.
function legendOf(lines, name = "") {
  const key = `off${name}`;
  const shows = ({ label }) => !address.has(key, label);
  const entry = (line) => {
    const onclick = () => address.set({ [key]: address.with(key, line.label, shows(line)) });
    return element("button", { type: "button", onclick }, sample(line.style), line.label);
  };
  const node = element("div", { class: "legend" }, lines.map(entry));
  node.follow = () => lines.forEach((line, place) => node.children[place].setAttribute("aria-pressed", shows(line)));
  node.follow();
  return { lines, shows, node };
}

// The ranges that the reader has zoomed a chart to are in the address, as `x` and `y` with the chart's name.
function zoomOf(chart) {
  const keys = { xaxis: `x${chart}`, yaxis: `y${chart}` };
  const rangeOf = (name) => {
    const ends = (address.get(keys[name]) ?? "").split("~").map((end) => (/^\d{4}-\d\d/.test(end) ? end : parseFloat(end)));
    return ends.length === 2 && ends.every((end) => typeof end === "string" || Number.isFinite(end)) ? ends : null;
  };
  const written = (range) => range.map((end) => (typeof end === "number" ? +end.toPrecision(7) : end)).join("~");
  const keep = (area) => {
    area.on("plotly_doubleclick", () => address.set({ [keys.xaxis]: null, [keys.yaxis]: null }));
    area.on("plotly_relayout", (change) => {
      const moved = Object.keys(keys).filter((name) => Object.keys(change).some((part) => part.startsWith(`${name}.range`)));
      if (moved.length) address.set(Object.fromEntries(moved.map((name) => [keys[name], written(area.layout[name].range)])));
    });
  };
  return { keep, ranges: () => Object.keys(keys).map((name) => [name, rangeOf(name)]).filter(([, range]) => range) };
}

const isChartView = (name) => /^(off|[xy][-\d])/.test(name);

address.followers.push(() => document.querySelectorAll(".legend, .plot").forEach((node) => node.follow()));

function themed({ traces, layout }, theme, family) {
  const rules = { gridcolor: theme.grid, zerolinecolor: theme.zero, spikecolor: theme.zero, spikethickness: 1 };
  const look = {
    margin: { l: 50, r: 10, t: 10, b: 40 },
    font: { family, size: 12, color: theme.soft },
    paper_bgcolor: theme.paper,
    plot_bgcolor: theme.paper,
    showlegend: false,
    hoverlabel: { bgcolor: theme.paper, font: { color: theme.ink }, align: "left" },
  };
  return { data: traces, layout: { ...look, ...layout, xaxis: { ...rules, ...layout.xaxis }, yaxis: { ...rules, ...layout.yaxis } } };
}

// `build` takes a theme, and gives the traces and the layout. `about` is what an image of it says, and has `rows` for a CSV.
function plot(figure, about, legend, build, whenDrawn = () => {}) {
  const area = element("div", { class: "plot", role: "img", "aria-label": about.fullTitle ?? about.title });
  const zoom = zoomOf(about.name ?? `-${shortName([about.context, about.fullTitle ?? about.title, about.along].join())}`);
  const view = () => JSON.stringify([legend.lines.map(legend.shows), zoom.ranges()]);
  const chart = (theme, font) => {
    const built = themed(build(theme), theme, font);
    for (const [name, range] of zoom.ranges()) Object.assign(built.layout[name], { range, autorange: false });
    return built;
  };
  let drawn;
  const draw = () => {
    const { data, layout } = chart(currentTheme(), getComputedStyle(document.body).fontFamily);
    drawn = view();
    return Plotly.react(area, data, layout, { responsive: true, doubleClick: false, displayModeBar: false, showTips: false });
  };
  const picture = async (width) => {
    const text = await Plotly.toImage(chart(THEMES.light, IMAGE.font), { format: "svg", width, height: 440, imageDataOnly: true });
    return [new DOMParser().parseFromString(text, "image/svg+xml").documentElement, legend.lines.filter(legend.shows)];
  };
  // The same change of the view may yet remove this chart, and plotly fails if that happens while it draws.
  area.redraw = () => queueMicrotask(() => area.isConnected && area.data && draw());
  area.follow = () => drawn !== view() && area.redraw();
  figure.append(imageCaption(about, picture), area);
  whenSeen(area, async () => {
    await draw();
    if (!area.on) return;
    zoom.keep(area);
    whenDrawn(area);
  });
  return figure;
}
