// The editor. The tab keeps the draft's history, the changes that the server has not answered yet,
// and the typed values that it refused, which stay in their boxes until they are mended.

import { changesOf, fill, valuesOf } from "./forms.js";
import { alarm, all, ask, busy, memory, on, one, patch, showMessages } from "./page.js";

const MOST_UNDONE = 200;
const PAUSE_MS = 350;

const editor = one("#editor");
const area = one("#text");
const whatIf = one("#what-if");
const unsaved = one("#unsaved");
const asStudied = valuesOf(whatIf);
const kept = memory(`edit/${editor.dataset.draft}`);
const draft = { texts: [area.defaultValue], at: 0, waiting: [], typing: null, refused: {}, whatIf: {}, view: "sentences", ...kept.read() };
const text = () => draft.texts[draft.at];
const moved = () => Object.fromEntries(Object.entries(draft.whatIf).map(([name, [own]]) => [name, own]));
const ruleAt = (place) => one(`[data-rule="${place.split(".", 2).join(".")}"]`);
let faulty = [];
let isWriting = false; // keystrokes without a pause make one step of the history
let isStale = false;
let scoring = null;
let pause;

function record(fresh, isSameStep = false) {
  if (fresh === text()) return;
  draft.texts = [...draft.texts.slice(0, draft.at + !isSameStep), fresh].slice(-MOST_UNDONE);
  draft.at = draft.texts.length - 1;
}

function show() {
  kept.write(draft);
  if (area.value !== text()) area.value = text();
  const lines = text().split("\n").map((own, rank) => {
    const line = document.createElement(faulty.includes(rank + 1) ? "mark" : "span");
    [line.textContent, line.dataset.number] = [own, rank + 1];
    return line;
  });
  one("#lines").replaceChildren(...lines);
  one("#undo").ariaDisabled = draft.at === 0;
  one("#redo").ariaDisabled = draft.at === draft.texts.length - 1;
  one("#restart").ariaDisabled = text() === area.defaultValue;
  one("#as-studied").hidden = !Object.keys(draft.whatIf).length;
  for (const button of all("[data-view]")) {
    button.ariaPressed = button.dataset.view === draft.view;
    document.getElementById(button.dataset.view).hidden = button.dataset.view !== draft.view;
  }
  for (const slider of all("[data-for]")) slider.value = whatIf.elements[slider.dataset.for].value.replace(",", ".");
}

async function scoreOnce() {
  const [asked, change] = [text(), draft.waiting[0]];
  const answer = await ask(editor.dataset.score, { text: asked, change, what_if: moved() });
  if (asked !== text()) return void (isStale = true);
  if (change) draft.waiting.shift();
  if (change?.do === "set") delete draft.refused[change.place];
  else if (change && !answer.refused) draft.refused = {}; // their places have moved
  if (answer.refused && change.do === "set" && !change.steps) draft.refused[change.place] = { typed: change.typed, why: answer.refused };
  record(answer.text);
  faulty = answer.faulty;
  const places = [draft.typing, ...draft.waiting].map((each) => each?.typed != null && each.place);
  patch(one("#sentences"), answer.sentences, (input) => places.includes(input.dataset.set));
  patch(one("#findings"), answer.findings);
  patch(one("#effects"), answer.effects);
  showMessages(whatIf, answer);
  one("#save").disabled = !answer.runs;
  for (const [place, { typed, why }] of Object.entries(draft.refused)) {
    const input = one(`[data-set="${place}"]`);
    if (!input) {
      delete draft.refused[place]; // as the date of a dose that went to 0
      continue;
    }
    if (!places.includes(place)) Object.assign(input, { value: typed, ariaInvalid: true });
    one("[data-refused]", ruleAt(place)).textContent = why;
  }
  if (!Object.keys(draft.refused).length && unsaved.textContent === unsaved.dataset.mend) unsaved.textContent = "";
  const rule = change && ruleAt(change.place);
  if (rule && answer.refused) one("[data-refused]", rule).textContent = answer.refused;
  if (rule && change.do !== "set") all("p:first-child [data-set]", rule).pop()?.focus();
  alarm("");
  show();
}

/** Changes go one at a time, each made to the text that the last one gave. */
function score() {
  isStale = true;
  show();
  scoring ??= busy(one("#outcome"), async () => {
    while (isStale || draft.waiting.length) {
      isStale = false;
      await scoreOnce();
    }
  })
    .catch((error) => alarm(error.message))
    .finally(() => (scoring = null));
  return scoring;
}

function change(own) {
  draft.typing = null;
  if (draft.waiting.some((each) => each.do !== "set")) return; // the places on screen are about to move
  const last = draft.waiting.length > 1 && draft.waiting.at(-1); // the first is on its way
  if (own.steps && last.steps && last.place === own.place) last.steps += own.steps;
  else draft.waiting.push(own);
  score();
}

const typedIn = (input) => ({ do: "set", place: input.dataset.set, typed: input.value });

function step(input, steps) {
  if (draft.typing) change(draft.typing);
  change({ do: "set", place: input.dataset.set, steps });
}

async function travel(steps) {
  await scoring;
  draft.at = Math.min(Math.max(draft.at + steps, 0), draft.texts.length - 1);
  [draft.typing, draft.refused, isWriting] = [null, {}, false];
  score();
}

on("input", "input[data-set]", (input) => {
  draft.typing = typedIn(input);
  kept.write(draft);
});
on("change", "[data-set]", (input) => change(typedIn(input)));
on("click", "[data-step]", (button) => step(one("input", button.parentElement), Number(button.dataset.step)));
on("keydown", "input[data-set]", (input, event) => {
  if (event.key === "Escape") {
    [input.value, draft.typing] = [input.defaultValue, null];
    delete draft.refused[input.dataset.set];
    return score();
  }
  const steps = { ArrowUp: 1, ArrowDown: -1, PageUp: 5, PageDown: -5 }[event.key];
  if (!steps) return;
  event.preventDefault();
  step(input, steps);
});
on("click", "[data-test]", (button) => {
  button.closest("details").open = false;
  change({ do: "test", place: button.dataset.test, typed: button.value });
});
// The second click of a double-click would fall on the rule that took this one's place.
on("click", "[data-remove]", (button, event) => event.detail > 1 || change({ do: "remove", place: button.dataset.remove }));
on("click", "body", (_, event) => all(".menu[open]").forEach((menu) => (menu.open = menu.contains(event.target))));
on("keydown", ".menu", (menu, event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  one("summary", menu).focus();
});

area.addEventListener("input", () => {
  record(area.value, isWriting);
  [isWriting, draft.waiting, draft.refused] = [true, [], {}];
  show();
  clearTimeout(pause);
  pause = setTimeout(() => {
    isWriting = false;
    score();
  }, PAUSE_MS);
});
on("click", "[data-line]", (button) => {
  const lines = text().split("\n").slice(0, Number(button.dataset.line));
  const end = lines.join("\n").length;
  area.focus();
  area.setSelectionRange(end - lines.at(-1).length, end);
  one("#lines").children[lines.length - 1].scrollIntoView({ block: "center" });
});

on("click", "#undo", () => travel(-1));
on("click", "#redo", () => travel(1));
on("click", "#restart", async () => {
  await scoring;
  record(area.defaultValue);
  draft.refused = {};
  score();
});
on("keydown", "body", (_, event) => {
  const steps = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key?.toLowerCase()];
  if (!steps || !(event.ctrlKey || event.metaKey) || event.target.closest("form") || draft.typing) return;
  event.preventDefault();
  travel(steps);
});
on("click", "[data-view]", (button) => {
  draft.view = button.dataset.view;
  show();
});

function moveWhatIf() {
  draft.whatIf = changesOf(whatIf, asStudied);
  score();
}
on("input", "[data-for]", (slider) => {
  const decimalMark = document.documentElement.lang === "fr" ? "," : ".";
  whatIf.elements[slider.dataset.for].value = slider.value.replace(".", decimalMark);
  moveWhatIf();
});
whatIf.addEventListener("change", moveWhatIf);
whatIf.addEventListener("submit", (event) => event.preventDefault());
on("click", "#as-studied", () => {
  fill(whatIf, asStudied);
  moveWhatIf();
});

one("#saving").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (draft.typing) change(draft.typing);
  await score();
  if (draft.waiting.length) return; // the server did not answer, as the alert says
  if (Object.keys(draft.refused).length) {
    [unsaved.textContent, draft.view] = [unsaved.dataset.mend, "sentences"];
    show();
    return one("#sentences [aria-invalid]").focus();
  }
  try {
    location.assign((await ask(editor.dataset.save, { text: text(), name: one("#name").value, what_if: moved() })).next);
  } catch (error) {
    unsaved.textContent = error.message;
    one("#name").focus();
  }
});

document.addEventListener("reconnected", score);
fill(whatIf, draft.whatIf);
if (draft.typing) change(draft.typing);
score();
