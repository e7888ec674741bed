// The study's form: checked as it is filled in, and remembered by the tab.

import { changesOf, fill, valuesOf } from "./forms.js";
import { alarm, all, ask, busy, memory, on, one, patch, showFault, showMessages } from "./page.js";

const form = one("#study");
const understood = one("#understood");
const kept = memory(`ask${location.search}`);
const first = valuesOf(form);
const defaults = JSON.parse(form.dataset.defaults);
// How to read a file goes with that file.
const READING = { "weather.files": ["weather.latitude", "weather.station", "weather.columns"], "field.fields": ["field.columns"] };
const SITE = ["weather.climate", "own.programme", "own.varieties", ...Object.entries(READING).flat(2)];
const seen = new Set(); // the warnings that have been on screen
let readFor = {}; // by place to drop files, those that its reading keys were given for
let checks = 0;
let site = { asked: null, isFaulty: false, done: null };

function sent() {
  const { alternatives, ...typed } = valuesOf(form);
  return { typed, alternatives: Number(alternatives[0]) };
}

/** Of a table's blank rows, only the first is shown. */
function showRows() {
  const isBlank = (row) => row?.matches(".row") && all("[name]", row).every((input) => !input.value);
  for (const row of all(".row", form)) row.hidden = isBlank(row) && isBlank(row.previousElementSibling);
}

/** Whatever departs from the default study is marked, even while its table is folded. */
function showDepartures() {
  const values = valuesOf(form);
  const plain = (texts) => `${[...texts].filter(Boolean).sort()}`;
  const departs = ({ name }) => plain(values[name]) !== plain(defaults[name]);
  for (const table of all(".table", form)) {
    const keys = all(".keys > .key", table);
    for (const key of keys) {
      const inputs = all("[name]", key);
      key.classList.toggle("departs", inputs.some(departs));
      const usual = one(":scope > .entry", key) && defaults[inputs[0].name].join(" – ");
      key.dataset.usual = usual ? `${form.dataset.byDefault} ${usual}` : "";
    }
    const told = (key) => [one("label, legend", key).textContent, all(":scope > .entry input", key).map((input) => input.value).join(" – ")];
    one(".departures", table).textContent = all(".departs", table).map((key) => told(key).join(" ")).join(" · ");
  }
}

/** Files can be slow to read, so they are read again only if a key that bears on them has changed. */
function understand() {
  const asked = JSON.stringify(Object.entries(sent().typed).filter(([name]) => /^(weather|field|own)/.test(name)));
  if (asked === site.asked) return site.done;
  const own = (site = { asked });
  own.done = busy(understood, () => ask(`understood${location.search}`, sent())).then(
    ({ html, faulty, prevailing }) => {
      if (own !== site) return;
      own.isFaulty = faulty;
      patch(understood, html);
      for (const place of all("[data-prevailing]")) place.textContent = prevailing[place.dataset.prevailing] ?? "";
      if (one(".fault", understood) && one(".chips li", form)) one("#reading").open = true;
    },
    (error) => {
      own.isFaulty = true;
      if (own === site) showFault(understood, error);
    },
  );
  return own.done;
}

async function check() {
  const rank = ++checks;
  const messages = await ask(`check${location.search}`, sent());
  if (rank !== checks) return;
  alarm("");
  showMessages(form, messages);
  if (!Object.keys(messages.errors).length) await understand();
}

const warnings = () => all(".message:not(.error, :empty)", form).filter((each) => !each.closest(".launch"));

function noteWarningsInView() {
  for (const each of warnings()) {
    const { x, y, height } = each.getBoundingClientRect();
    if (each.contains(document.elementFromPoint(x + 2, y + height / 2))) seen.add(each.textContent);
  }
}

/** An error stops the start. So does a warning that has not been on screen, but only once. */
async function explore() {
  await check();
  const error = () => one(".message.error:not(:empty)", form);
  const unseen = warnings().find((each) => !seen.has(each.textContent));
  const isWhole = !error() && !site.isFaulty;
  const answer = isWhole && !unseen && (await ask(`explore${location.search}`, sent()));
  if (answer.next) return location.assign(answer.next);
  if (answer) showMessages(form, answer);
  const isAsking = isWhole && unseen;
  const place = (isAsking ? unseen : error())?.parentElement ?? understood;
  place.scrollIntoView({ block: "center" });
  one("input, select, button", place)?.focus({ preventScroll: true });
  if (isAsking) seen.add(unseen.textContent);
  const message = one('[data-message=""]');
  message.textContent ||= isAsking ? form.dataset.confirm : form.dataset.mend;
  message.classList.toggle("error", !isAsking);
}

function remember() {
  kept.write({ changes: changesOf(form, first), readFor });
  showRows();
  showDepartures();
  if (READING["weather.files"].some((name) => form.elements[name].value)) one("#reading").open = true;
}

/** Note which files the reading keys are for, and empty those keys once none of these files is left. */
function followFiles(changed) {
  const values = valuesOf(form);
  for (const [zone, keys] of Object.entries(READING)) {
    const earlier = readFor[zone] ?? first[zone];
    if (changed.dataset.files === zone && earlier.length && !earlier.some((path) => values[zone].includes(path))) {
      fill(form, Object.fromEntries(keys.map((key) => [key, [""]])));
    } else if (earlier.length && !keys.includes(changed.name)) continue;
    readFor[zone] = values[zone];
  }
}

function refresh() {
  remember();
  check().catch((error) => alarm(error.message));
}

form.addEventListener("input", remember);
form.addEventListener("change", (event) => {
  // Dropped weather is meant to give the climate.
  if (event.target.dataset.files === "weather.files") form.elements["weather.climate"].value = "";
  followFiles(event.target);
  refresh();
});
form.addEventListener("submit", (event) => event.preventDefault());
on("click", "#explore", (button) => button.ariaBusy || busy(button, explore).catch((error) => alarm(error.message)));
for (const type of ["pointerdown", "keydown"]) on(type, "#explore", noteWarningsInView);
on("click", "#defaults", () => {
  fill(form, first);
  readFor = {};
  refresh();
});
function enter(name, value) {
  form.elements[name].value = value;
  form.elements[name].dispatchEvent(new Event("change", { bubbles: true }));
}
on("click", "[data-station]", (button) => enter("weather.station", button.value));
on("change", "[data-column]", ({ dataset: { column }, value }) => {
  const others = valuesOf(form)["field.columns"].filter((line) => line && !line.startsWith(`${column}=`));
  enter("field.columns", [...others, ...(value ? [`${column}=${value}`] : [])].join("\n"));
});
// The user's files and climate go with them to another question.
on("click", ".questions a", (link) => {
  const other = memory(`ask${link.search}`);
  const part = (changes, isOfSite) => Object.entries(changes ?? {}).filter(([name]) => SITE.includes(name) === isOfSite);
  const changes = [...part(other.read()?.changes, false), ...part(changesOf(form, first), true)];
  other.write({ changes: Object.fromEntries(changes), readFor });
});
document.addEventListener("reconnected", () => {
  site = {};
  refresh();
});

fill(form, kept.read()?.changes ?? {});
readFor = kept.read()?.readFor ?? {};
refresh();
