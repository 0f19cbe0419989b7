// Whether a sweep has a best value among those in view, by the chosen metric. sections/sweep.py answers for the first view.

function bestValue({ outcome, points, detail }) {
  const values = listing(points.map(({ sweep }) => sweep[2]));
  const reasons = {
    none: "no value has a result",
    alone: `only ${values} is in view and has a result`,
    tie: `${values} are the same, within the margin`,
    same: `${values} measured the same`,
    undecided: `${values} cannot be told apart`,
    close: `${values} cannot be told apart in single runs`,
    ahead: `${values} measured best, but single runs get no verdict`,
    measured: `${values} measured best, but this metric gets no verdict`,
  };
  return outcome === "lead" ? `${values}, which ${detail}` : `None: ${reasons[outcome]}`;
}

function drawSweep(root) {
  for (const [index, own] of grouped(overview.points.filter((point) => point.sweep), (point) => point.experiment)) {
    if (choice("metric") === "tps" && own.every(({ contender }) => passes({ contender }))) continue;
    const [contests, columns] = [contestsInView(index), ["Contender", "Where", "Best"]];
    const rows = distinct(own.filter(passes).map(({ sweep }) => sweep[0])).flatMap((subject) =>
      contests.map((contest) => [subject, placeOf(pointOf(contest)), bestValue(outcomeOf(contest, ({ sweep }) => sweep?.[0] === subject))]),
    );
    if (!rows.length) continue;
    const metrics = distinct(contests.map(({ metric }) => overview.metrics[metric].name)).join(" or ");
    const caption = `Is there a best ${own[0].sweep[1]} among the values in view, by ${metrics}? ${overview.experiments[index].title}`;
    const cells = (row) => row.map((text, place) => element("td", { "data-name": columns[place] }, text));
    root.append(tableOf(caption, columns.map((name) => element("th", { scope: "col" }, name)), rows.map(cells), { class: "wraps" }));
  }
}
