// Who leads at each point, among the contenders in view and by the chosen metric. contests.py has the rules and the letters.

const OUTCOMES = { u: "undecided", c: "close", t: "tie", a: "ahead", l: "lead" };
const pointOf = ({ ranked, absent }) => overview.points[ranked[0] ?? absent[0]];

// The ratio and the interval of the verdict on a point, if it has one against this contender.
const judgedRatio = (point, base, metric) => point?.ratios[metric]?.[base];

// For a metric that gets no verdicts, the contenders are only put in order.
function measuredOnly(contest, metric) {
  const valueOf = (index) => overview.points[index].figures[metric]?.[0];
  const everyone = [...contest.ranked, ...contest.absent];
  const ranked = everyone.filter((index) => valueOf(index) != null).sort((a, b) => (valueOf(b) - valueOf(a)) * (overview.metrics[metric].lower ? -1 : 1));
  return { load: contest.load, metric, ranked, values: ranked.map(valueOf), absent: everyone.filter((index) => !ranked.includes(index)) };
}

function contestsInView(experiment) {
  const [{ contests }, metric] = [overview.experiments[experiment], choice("metric")];
  const held = contests[metric] ?? contests.tps.map((contest) => measuredOnly(contest, metric));
  return held.filter((contest) => [...contest.ranked, ...contest.absent].some((index) => passes(overview.points[index])));
}

// `points` are the best and those that are not behind it. `among` leaves out further contenders.
function outcomeOf({ metric, ranked, values, standings, absent }, among = () => true) {
  const inView = (index) => passes({ contender: overview.points[index].contender }) && among(overview.points[index]);
  const [best, ...others] = [...ranked.keys()].filter((place) => inView(ranked[place]));
  const gaps = absent.filter(inView);
  if (best == null) return { outcome: "none", metric, points: [], opens: gaps[0], head: "No result", inFull: "No result" };
  const letterOf = (place) => (standings ? standings[best][place - best - 1] : values[place] === values[best] ? "t" : "a");
  const points = [best, ...others.filter((place) => !"la".includes(letterOf(place)))].map((place) => overview.points[ranked[place]]);
  const judged = OUTCOMES[Object.keys(OUTCOMES).find((letter) => others.map(letterOf).includes(letter))] ?? "alone";
  const outcome = standings ? judged : ({ tie: "same", ahead: "measured" }[judged] ?? judged);
  const names = points.map(({ contender }) => overview.contenders[contender].short);
  const who = (names.length < 3 ? names : [names[0], `${names.length - 1} more`]).join(" and ");
  const { lower, unit, short } = overview.metrics[metric];
  const next = others[0] ?? best;
  const judgedAt = (place, base) => judgedRatio(overview.points[ranked[place]], overview.points[ranked[base]].contender, metric)?.[0];
  const gap = percent(Math.abs((1 / judgedAt(next, best) || judgedAt(best, next) || values[best] / values[next]) - 1));
  const by = lower ? `with ${gap} less ${short}`.trim() : `by ${gap}`;
  const figure = [number(values[best]), unit, short].filter(Boolean).join(" ");
  const wordsFor = (who) => ({
    lead: [who, `leads ${by}`],
    ahead: [who, `ahead ${by}`],
    tie: ["Tie", who],
    undecided: ["Undecided", who],
    close: ["Too close", who],
    alone: [who, figure],
    measured: [who, `${lower ? "lowest" : "highest"}, ${figure}`],
    same: [`Same, ${figure}`, who],
  })[outcome];
  const [head, detail] = wordsFor(who);
  const labels = (some) => listing(some.map(({ contender }) => overview.contenders[contender].label));
  const inFull = wordsFor(labels(points)).join(": ") + (gaps.length ? ` (missing: ${labels(gaps.map((index) => overview.points[index]))})` : "");
  // The leader need not have the highest mean.
  const highest = Math.max(...[best, ...others].map((place) => values[place]));
  return { outcome, metric, value: values[best], highest, points, opens: ranked[best], head, inFull, detail: detail + (gaps.length ? ` (${gaps.length} missing)` : "") };
}
