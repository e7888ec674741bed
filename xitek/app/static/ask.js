// The study's form: checked as it is filled in, and remembered by the tab.

import { changesOf, fill, valuesOf } from "./forms.js";
import { alarm, all, ask, busy, memory, on, one, patch, showFault, showMessages } from "./page.js";

const form = one("#study");
const understood = one("#understood");
const kept = memory(`ask${location.search}`);
const first = valuesOf(form);
const defaults = JSON.parse(form.dataset.defaults);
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
  const asked = JSON.stringify(Object.entries(sent().typed).filter(([name]) => /^(weather|field)/.test(name)));
  if (asked === site.asked) return site.done;
  const own = (site = { asked });
  own.done = busy(understood, () => ask(`understood${location.search}`, sent())).then(
    (answer) => own === site && patch(understood, answer.html),
    (error) => {
      if (own !== site) return;
      own.isFaulty = true;
      showFault(understood, error);
      if (valuesOf(form)["weather.files"].length) one("#reading").open = true;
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

async function explore() {
  await check();
  const isWhole = !one(".message.error:not(:empty)", form) && !site.isFaulty;
  const answer = isWhole && (await ask(`explore${location.search}`, sent()));
  if (answer.next) return location.assign(answer.next);
  if (answer) showMessages(form, answer);
  const place = one(".message.error:not(:empty)", form)?.parentElement ?? understood;
  place.scrollIntoView({ block: "center" });
  one("input, select", place)?.focus();
  const message = one('[data-message=""]');
  message.textContent ||= form.dataset.mend;
  message.classList.add("error");
}

function remember() {
  kept.write(changesOf(form, first));
  showRows();
  showDepartures();
}

function refresh() {
  remember();
  check().catch((error) => alarm(error.message));
}

form.addEventListener("input", remember);
form.addEventListener("change", (event) => {
  // Dropped weather is meant to give the climate.
  if (event.target.dataset.files === "weather.files") form.elements["weather.climate"].value = "";
  refresh();
});
form.addEventListener("submit", (event) => event.preventDefault());
on("click", "#explore", (button) => button.ariaBusy || busy(button, explore).catch((error) => alarm(error.message)));
on("click", "#defaults", () => {
  fill(form, first);
  refresh();
});

fill(form, kept.read() ?? {});
refresh();
