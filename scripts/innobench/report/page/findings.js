// The key findings as the filters leave them. findings.py has written most of them in every form that is needed.

const findings = [...document.querySelectorAll("#findings [data-rank]")].sort((a, b) => a.dataset.rank - b.dataset.rank);
const hiddenNote = element("p", { class: "note", hidden: "" }, "Some cautions also count the runs and settings of the contenders that are hidden.");
const sharedNote = element("p", { class: "note for-all", hidden: "" });
// Without a script, the page has a note of its own on what all findings share.
byId("findings")?.querySelector("h2 + .note")?.remove();
byId("findings")?.querySelector("h2").after(sharedNote, hiddenNote);

const LEAD_VERBS = { lead: "leads", ahead: "is ahead", alone: "has the only result" };
const NO_LEAD = { tie: "a tie", undecided: "undecided", close: "too close to call", none: "no result", same: "no difference" };

// What `_of_tier` in sections/leaders.py writes, for the contenders and the metric in view.
function tierSentence(contests) {
  const found = contests.map((contest) => outcomeOf(contest));
  const verbOf = ({ outcome, metric }) => LEAD_VERBS[outcome] ?? `measured ${overview.metrics[metric].lower ? "lowest" : "highest"}`;
  const labelOf = ({ points }) => overview.contenders[points[0].contender].label;
  const isOpen = (phrase) => Object.values(NO_LEAD).includes(phrase);
  const phrases = grouped(found, (result) => NO_LEAD[result.outcome] ?? `${labelOf(result)} ${verbOf(result)}`);
  const [[first, most], ...rest] = [...phrases].map(([phrase, own]) => [phrase, own.length]).sort((a, b) => isOpen(a[0]) - isOpen(b[0]) || b[1] - a[1]);
  const noun = contests.some((contest) => pointOf(contest).rate) ? "load level" : "thread level";
  const levels = counted(found.length, noun);
  const extent = { 1: "", 2: ` at both ${noun}s` }[found.length] ?? ` at all ${levels}`;
  const text = rest.length ? [`${first} at ${most} of ${levels}`, ...rest.map((part) => part.join(" at "))].join("; ") : first + extent;
  const peaks = found.filter(({ metric, points }) => metric === "tps" && points.length);
  if (!peaks.length) return `${text}.`;
  const best = peaks.reduce((top, other) => (other.highest > top.highest ? other : top));
  return `${text}. The peak is ${number(best.highest)} TPS${best.outcome in LEAD_VERBS && best.value === best.highest ? `, by ${labelOf(best)}` : ""}.`;
}

function rewriteLeaders(claim) {
  const contests = contestsInView(claim.dataset.experiments);
  if (!contests.some(({ ranked }) => ranked.filter((index) => passes(overview.points[index])).length > 1)) claim.hidden = true;
  const by = choice("metric") === "tps" ? "" : `, by ${overview.metrics[choice("metric")].name}`;
  const tiers = [...grouped(contests, (contest) => pointOf(contest).pool)];
  claim.querySelector("ul").replaceChildren(...tiers.map(([pool, own]) => element("li", {}, `${overview.tiers[pool]} pool${by}: ${tierSentence(own)}`)));
}

// Each caution is said once. One that all the findings in view have stands above them, and any other beside the first
// that has it, with a number by which later ones refer to it.

function sayCautionsOnce(section) {
  const inView = [...section.querySelectorAll(".claims > div")].filter((claim) => !claim.closest("[hidden]"));
  const cautionsOf = (claim) => [...claim.querySelectorAll("[data-kind]:not([hidden])")];
  const kinds = grouped(inView.flatMap(cautionsOf), (caution) => caution.dataset.kind);
  const holders = (kind) => distinct(kinds.get(kind).map((caution) => caution.closest(".claims > div"))).length;
  const common = inView.length > 1 ? [...kinds.keys()].filter((kind) => holders(kind) === inView.length) : [];
  // Where their counts differ, each finding's own are in its tooltip.
  const wording = (kind) => (distinct(kinds.get(kind).map((caution) => caution.textContent)).length === 1 ? kinds.get(kind)[0].textContent : kind);
  const above = common.map(wording);
  sharedNote.textContent = `For all of these, bear in mind: ${above.join("; ")}.`;
  sharedNote.hidden = !above.length;
  const numbers = [];
  for (const claim of inView) {
    const own = cautionsOf(claim).filter((caution) => !common.includes(caution.dataset.kind));
    const link = claim.querySelector(".caveats");
    if (!link) continue;
    const earlier = own.map((caution) => numbers.indexOf(caution.dataset.kind) + 1).filter(Boolean).sort((a, b) => a - b);
    const fresh = own.filter((caution) => !numbers.includes(caution.dataset.kind));
    const parts = fresh.map(({ dataset: { kind } }) => (holders(kind) > 1 ? `(${numbers.push(kind)}) ` : "") + wording(kind));
    if (earlier.length) parts.push(`${listing(earlier.map((number) => `(${number})`))} above`);
    link.textContent = `Bear in mind: ${parts.join("; ")}.`;
    link.title = own.map((caution) => caution.textContent).join("; ");
    link.hidden = !parts.length;
  }
}

// The first few that the filters leave stand in the open, and the rest in the fold.
function arrangeFindings() {
  if (!findings.length) return;
  findings.filter((claim) => claim.dataset.lead === "Leaders").forEach(rewriteLeaders);
  const [open, folded] = document.querySelectorAll("#findings .claims");
  if (folded) {
    const first = findings.filter((node) => !node.hidden).slice(0, byId("findings").dataset.most);
    open.replaceChildren(...first);
    folded.replaceChildren(...findings.filter((node) => !first.includes(node)));
    const more = folded.querySelectorAll(":scope > :not([hidden])").length;
    folded.parentNode.hidden = !more;
    folded.parentNode.firstChild.textContent = counted(more, "more finding");
  }
  sayCautionsOnce(byId("findings"));
  const mayRestOnHidden = (claim) => !claim.hidden && !claim.dataset.allOf && claim.querySelector("[data-kind]");
  hiddenNote.hidden = !(filters.hidden.size && findings.some(mayRestOnHidden));
}
