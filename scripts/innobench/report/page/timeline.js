// Results over time, with a line across the chart wherever something changed.

const COURSE_COLOURS = ["#3b6fb6", "#c77a1b", "#7a65a8", "#2a8f8a", "#a8527c", "#6b7a2a", "#566072", "#8a5a3c"];
const MARK_COLOURS = { worse: "#c23b2e", better: "#2c7d46", other: "#9aa4b3" };

function timeline(figure, { title, metric, y_title: yTitle, moments, hints, courses, marks, caveat }) {
  const shapes = Object.keys(MARKERS);
  const lines = courses.map((course, at) => ({ ...course, style: { colour: COURSE_COLOURS[at % 8], marker: shapes[at % 8], dash: "solid" } }));
  const legend = legendOf(lines, figure.dataset.timeline);
  const remarks = (at) => marks.filter(({ moment }) => moment === at).map(({ text }) => text);
  const hint = ({ label, values }, at, last) => [`${label}: ${values[at]}`, ...(last ? [...hints[at], ...remarks(at)] : [])].map(literal).join("<br>");
  const traces = (theme) =>
    lines.filter(legend.shows).flatMap((line, at, all) => [
      { x: moments, y: line.levels, mode: "lines", hoverinfo: "skip", connectgaps: true, line: { color: theme.tint(line.style.colour), shape: "hv", width: 1.8 } },
      {
        x: moments,
        y: line.values,
        mode: "markers",
        hoverinfo: dated ? "x+text" : "text",
        hovertext: moments.map((_, moment) => hint(line, moment, at === all.length - 1)),
        marker: { color: theme.tint(line.style.colour), symbol: line.style.marker, size: moments.length > 120 ? 4 : 6, opacity: 0.7 },
      },
    ]);
  const across = (theme) => ({ moment, kind }) => ({
    type: "line",
    x0: moments[moment],
    x1: moments[moment],
    yref: "paper",
    y0: 0,
    y1: 1,
    layer: "below",
    line: { color: theme.tint(MARK_COLOURS[kind]), width: kind === "other" ? 1 : 2, dash: kind === "other" ? "dot" : "solid" },
  });
  const caption = (theme) => ({ moment, kind, text }) => ({
    x: moments[moment],
    yref: "paper",
    y: 1,
    yanchor: "bottom",
    showarrow: false,
    text: literal(text),
    font: { color: theme.tint(MARK_COLOURS[kind]) },
  });
  const dated = typeof moments[0] === "string";
  // Without dates, some of the campaigns' names stand on the axis: those with a change, and others where there is room.
  const changed = marks.filter(({ kind }) => kind !== "other").map(({ moment }) => moment);
  const apart = Math.ceil(moments.length / 10);
  const named = [...moments.keys()].filter((at) => changed.includes(at) || (at % apart === 0 && changed.every((other) => Math.abs(other - at) >= apart)));
  const names = { type: "linear", tickvals: named.map((at) => moments[at]), ticktext: named.map((at) => literal(hints[at][0])) };
  const layout = (theme) => ({
    hovermode: dated ? "x unified" : "x",
    margin: { l: 50, r: 40, t: 22, b: 40 },
    xaxis: axis(dated ? "Date, UTC" : "Campaign", { ...(dated ? { type: "date" } : names), zeroline: false }),
    yaxis: axis(yTitle, { zeroline: false }),
    shapes: marks.map(across(theme)),
    annotations: marks.filter(({ kind }) => kind !== "other").map(caption(theme)),
  });
  const context = figure.closest("details")?.querySelector("summary") ?? headingOver(figure);
  const record = (line, moment) => ({
    Contender: context.textContent,
    Chart: title,
    Line: line.label,
    Campaign: hints[moment][0],
    ...(dated ? { "Date, UTC": moments[moment] } : {}),
    Metric: [metric, yTitle].filter(Boolean).join(", "),
    Value: line.values[moment],
    Level: line.levels[moment],
    Remarks: remarks(moment).join("; "),
    Build: hints[moment][1],
  });
  const rows = () => lines.filter(legend.shows).flatMap((line) => moments.map((_, moment) => record(line, moment)));
  const about = { name: figure.dataset.timeline, title, context: context.textContent, caveat, rows };
  plot(figure, about, legend, (theme) => ({ traces: traces(theme), layout: layout(theme) })).append(legend.node);
}

for (const figure of document.querySelectorAll("[data-timeline]")) timeline(figure, overview.figures[figure.dataset.timeline]);
offerTables(document);
address.arrive();
