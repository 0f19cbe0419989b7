// Charts. Plotly reads a subset of HTML in every string, so each one passes through `literal`.

const literal = (text) => String(text).replace(/[&<>%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function axis(title, more) {
  return {
    title: { text: literal(title), standoff: 8 },
    gridcolor: "#e9edf2",
    zerolinecolor: "#9aa4b3",
    automargin: true,
    separatethousands: true,
    exponentformat: "none",
    fixedrange: matchMedia("(pointer: coarse)").matches,
    ...more,
  };
}

const legendOf = (lines) =>
  element("div", { class: "legend" }, lines.map(({ style, label }) => element("span", {}, sample(style), label)));

function plot(figure, title, traces, layout, legend = []) {
  const area = element("div", { class: "plot", role: "img", "aria-label": title });
  figure.append(element("figcaption", {}, title), area, legendOf(legend));
  const look = {
    margin: { l: 50, r: 10, t: 10, b: 40 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#566072" },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "#fff", font: { color: "#1c2330" }, align: "left" },
  };
  whenSeen(area, async () => {
    await Plotly.newPlot(area, traces, { ...look, ...layout }, { responsive: true, displayModeBar: false, showTips: false });
    area.on?.("plotly_click", ({ points }) => points[0].customdata != null && openPoint(points[0].customdata));
  });
  return figure;
}

function hoverText(line, dot, chart) {
  const [x, y, low, high, point] = dot;
  if (y == null) return "";
  const lines = [`${chart.y}: ${number(y)}`, `${chart.x}: ${chart.categories.length ? x : number(x)}`];
  if (low != null) lines.push(`95% interval: ${bounds(low, high)}`);
  if (point != null) lines.push(overview.points[point].basis);
  return [`<b>${literal(line.label)}</b>`, ...lines.map(literal)].join("<br>");
}

// A wide interval may leave the chart, so that it cannot flatten the lines.
function ceiling(dots) {
  const highest = (pick) => dots.reduce((most, dot) => Math.max(most, pick(dot) ?? 0), 0);
  return Math.min(highest((dot) => dot[3] ?? dot[1]), 1.5 * highest((dot) => dot[1])) * 1.06 || 1;
}

function valueAxis({ y, logarithmic }, dots) {
  if (!logarithmic) return axis(y, { range: [0, ceiling(dots)] });
  const floor = dots.reduce((least, dot) => Math.min(least, dot[1] || Infinity), Infinity);
  return axis(`${y} (log scale)`, { type: "log", dtick: 1, range: [floor / 1.5, ceiling(dots) * 1.2].map(Math.log10) });
}

// A dot is [x, y, low, high, point]. A y of null is a gap in its line.
function lineChart(figure, chart, withLegend = true) {
  const { categories, lines } = chart;
  const traces = lines.map((line) => ({
    name: literal(line.label),
    mode: "lines+markers",
    x: line.dots.map(([x]) => (categories.length ? categories.indexOf(x) : x)),
    y: line.dots.map(([, y]) => y),
    customdata: line.dots.map((dot) => dot[4]),
    hovertext: line.dots.map((dot) => hoverText(line, dot, chart)),
    hoverinfo: "text",
    connectgaps: false,
    line: { color: line.style.colour, dash: line.style.dash, width: 1.8 },
    marker: { color: line.style.colour, symbol: line.style.marker, size: 7 },
    error_y: {
      visible: line.dots.some((dot) => dot[2] != null),
      type: "data",
      array: line.dots.map(([, y, , high]) => (high == null ? null : high - y)),
      arrayminus: line.dots.map(([, y, low]) => (low == null ? null : y - low)),
      color: line.style.colour + "99",
      thickness: 1,
      width: 3,
    },
  }));
  const steps = {
    tickvals: categories.map((_, place) => place),
    ticktext: categories.map(literal),
    range: [-0.4, categories.length - 0.6],
    tickangle: categories.join().length > 44 ? -50 : "auto",
    ticklabeloverflow: "allow",
    zeroline: false,
    showgrid: false,
  };
  const layout = {
    xaxis: axis(chart.x, categories.length ? steps : { rangemode: "tozero" }),
    yaxis: valueAxis(chart, lines.flatMap((line) => line.dots)),
  };
  return plot(figure, chart.title, traces, layout, withLegend ? lines : []);
}
