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

// A click on an entry hides or shows its line, in all the charts that share the legend.
// A legend with a `name` keeps its hidden lines in the address, and `follow` takes them from there.
function legendOf(lines, name) {
  const key = `off${name}`;
  let hidden = new Set();
  const show = (labels) => {
    hidden = new Set(labels);
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", !hidden.has(lines[at].label)));
    for (const area of legend.areas) area.redraw();
  };
  const entry = ({ style, label }) => {
    const onclick = () => {
      const labels = hidden.has(label) ? [...hidden].filter((other) => other !== label) : [...hidden, label];
      if (name == null) show(labels);
      else address.set({ [key]: labels });
    };
    return element("button", { type: "button", "aria-pressed": true, onclick }, sample(style), label);
  };
  const buttons = lines.map(entry);
  const follow = () => show(address.read().getAll(key));
  const legend = { lines, areas: [], follow, shows: ({ label }) => !hidden.has(label), node: element("div", { class: "legend" }, buttons) };
  return legend;
}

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

// `build` takes a theme, and gives the traces and the layout. `about` is what an image of it says.
function plot(figure, about, legend, build, whenDrawn = () => {}) {
  const area = element("div", { class: "plot", role: "img", "aria-label": about.fullTitle ?? about.title });
  const draw = () => {
    const { data, layout } = themed(build(currentTheme()), currentTheme(), getComputedStyle(document.body).fontFamily);
    return Plotly.react(area, data, layout, { responsive: true, doubleClick: about.doubleClick ?? "reset+autosize", displayModeBar: false, showTips: false });
  };
  const picture = async (width) => {
    const chart = themed(build(THEMES.light), THEMES.light, IMAGE.font);
    for (const name of ["xaxis", "yaxis"]) if (area.layout?.[name].autorange === false) chart.layout[name].range = area.layout[name].range;
    const text = await Plotly.toImage(chart, { format: "svg", width, height: 440, imageDataOnly: true });
    return [new DOMParser().parseFromString(text, "image/svg+xml").documentElement, legend.lines.filter(legend.shows)];
  };
  area.redraw = () => area.data && draw();
  legend.areas.push(area);
  figure.append(imageCaption(about, picture), area);
  whenSeen(area, async () => {
    await draw();
    if (area.on) whenDrawn(area);
  });
  return figure;
}
