// The farm's grid. Each change is sent at once, and the server's answer redraws the screen.

import { fill, valuesOf } from "./forms.js";
import { takeTables } from "./merging.js";
import { alarm, all, ask, busy, download, on, one, patch, showFault, showMessages } from "./page.js";

const TYPING_PAUSE_MS = 1500;
const SLOW_MS = 1000;
const [farm, weather, outlook] = ["#farm", "#weather", "#outlook"].map((id) => one(id));
const CELL = "#farm [data-column]";
let choices = JSON.parse(farm.dataset.choices);
let queue = Promise.resolve();
let waiting = 0;
let pause, typing;
/** The text of each cell that the server has not yet stored. */
const unsent = new Map();

const tell = (text) => (one("#status").textContent = text);
const rows = () => all("tbody tr[data-field]", farm);
const cellAt = (row, column) => all("[data-column]", row).find((cell) => cell.dataset.column === column);

function show({ html, errors, ...answer }) {
  choices = answer.choices;
  patch(farm, html, (input) => input === typing || unsent.has(input) || input.id === "spread-on");
  if (typing) typing.scrollIntoView({ block: "nearest", inline: "nearest" });
  weather.hidden = outlook.hidden = choices.tab !== "weather";
  one("#dropping").hidden = !weather.hidden;
  showMessages(weather, { errors, warnings: {} });
  if (one("#weather-fault")) one("#reading").open = true;
  history.replaceState(null, "", `spring?${new URLSearchParams({ sheet: choices.sheet, stage: choices.tab })}`);
  const language = one("a.language");
  language.href = language.href.split("?")[0] + location.search;
}

/** Requests go one at a time, each made from the screen as the one before left it. */
function act(action, made = () => ({})) {
  waiting++;
  queue = queue.then(async () => {
    const { chosen, sent, ...body } = made() ?? {};
    const slow = setTimeout(tell, SLOW_MS, farm.dataset.slow);
    let said = "";
    try {
      const answer = await busy(farm, () => ask(`spring/${action}`, { choices: { ...choices, ...chosen }, ...body }));
      sent?.();
      alarm("");
      show(answer);
      said = answer.said ?? (action !== "edit" || body.edits?.length ? farm.dataset.saved : "");
    } catch (error) {
      alarm(error.message);
      if (error.message !== document.body.dataset.offline) {
        sent?.();
        await ask("spring/edit", { choices }).then(show, (cause) => one("#sheet") || showFault(farm, cause));
      }
    }
    clearTimeout(slow);
    if (!--waiting) tell(said);
  });
  return queue;
}

function freeName(taken) {
  let rank = rows().length;
  while (taken.includes(farm.dataset.new + rank)) rank++;
  return farm.dataset.new + rank;
}

/** The cells of each field. A new row goes by the name that is typed in it, or else by a number. */
function editsOf(typed) {
  const names = rows().map((row) => row.dataset.field);
  return typed.flatMap(([field, cells]) => {
    if (!field && !Object.values(cells).some((text) => text.trim())) return [];
    if (!field) names.push((cells.field = cells.field?.trim() || freeName(names)));
    return [[field || cells.field, cells]];
  });
}

function unsentEdits() {
  const typed = new Map();
  for (const [input, text] of unsent) {
    const row = input.closest("tr");
    if (row) typed.set(row, { ...typed.get(row), [input.dataset.column]: text });
  }
  return editsOf([...typed].map(([row, cells]) => [row.dataset.field, cells]));
}

function save() {
  clearTimeout(pause);
  if (!unsent.size) return queue;
  tell(farm.dataset.saving);
  return act("edit", () => {
    const taken = [...unsent];
    const sent = () => taken.forEach(([input, text]) => unsent.get(input) === text && unsent.delete(input));
    return { edits: unsentEdits(), sent };
  });
}

function change(action, made) {
  save();
  typing = null;
  return act(action, made);
}

const choose = (chosen) => change("edit", () => ({ chosen }));

function fillDown(column) {
  change("edit", () => {
    let above = "";
    const edits = rows().flatMap((row) => {
      const { value } = cellAt(row, column) ?? {};
      above = value || above;
      return above && !value && row.matches(':not([data-aside], [data-field=""])') ? [[row.dataset.field, { [column]: above }]] : [];
    });
    return { edits };
  });
}

function dropTable(files) {
  const input = one("#dropping input");
  input.files = files;
  input.dispatchEvent(new Event("change"));
}

/** Cells go down and across from the one in hand. Rows under their headers are merged as a table. */
function paste(input, text) {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
  const headers = JSON.parse(farm.dataset.nameHeaders).map((header) => header.toLowerCase());
  if (lines.length > 1 && lines[0].some((cell) => headers.includes(cell.trim().toLowerCase()))) {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], `${farm.dataset.pasted}.txt`));
    return dropTable(transfer.files);
  }
  const row = input.closest("tr");
  const columns = all("[data-column]", row).map((cell) => cell.dataset.column);
  const first = columns.indexOf(input.dataset.column);
  change("edit", () => {
    const names = rows().slice(rows().indexOf(row)).map((own) => own.dataset.field);
    const cellsOf = (line) => Object.fromEntries(line.map((cell, rank) => [columns[first + rank], cell]));
    const fits = lines.every((line) => first + line.length <= columns.length);
    if (!fits || (first > 0 && lines.length > names.filter(Boolean).length)) {
      queue.then(() => alarm(farm.dataset.tooMany));
      return {};
    }
    return { edits: editsOf(lines.map((line, rank) => [names[rank], cellsOf(line)])) };
  });
}

async function showOutlook(address, body) {
  await ask(address, body).then(({ html }) => patch(outlook, html), (error) => alarm(error.message));
}

function takeWeather() {
  const values = valuesOf(weather);
  return JSON.stringify(values) === JSON.stringify(choices.weather) ? queue : choose({ weather: values });
}

on("input", CELL, (input) => {
  typing = input;
  unsent.set(input, input.value);
  clearTimeout(pause);
  if (input.matches("select")) save();
  else if (input.dataset.column !== "field") pause = setTimeout(save, TYPING_PAUSE_MS);
});
on("focusout", CELL, () => {
  typing = null;
  save();
});
on("keydown", CELL, (input, event) => {
  const step = { Enter: 1, ...(input.matches("input:not([list])") && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  if (event.key === "d" && (event.ctrlKey || event.metaKey)) fillDown(input.dataset.column);
  else if (step) {
    const rank = rows().indexOf(input.closest("tr")) + step;
    const move = () => rows()[rank] && cellAt(rows()[rank], input.dataset.column)?.focus();
    save().then(() => document.activeElement === input && move());
    move();
  } else return;
  event.preventDefault();
});
on("focusin", CELL, (input) => input.select?.());
document.addEventListener("paste", (event) => {
  const [input, text] = [document.activeElement, event.clipboardData.getData("text")];
  if (!input.matches(CELL) || !(input.matches("select") || /[\t\n]/.test(text))) return;
  event.preventDefault();
  paste(input, text);
});
on("click", "[data-fill-down]", (button) => fillDown(button.dataset.fillDown));
on("click", "[data-tab]", (button) => choose({ tab: button.dataset.tab, added: [] }));
on("change", "[data-choice]", (menu) => choose({ [menu.dataset.choice]: menu.value, added: [] }));
on("change", "#insist", (box) => choose({ insist: box.checked }));
on("change", "#other-columns", async ({ value }) => {
  await choose({ added: [...choices.added, value] });
  cellAt(rows()[0], value)?.focus();
});
on("change", "[data-read-as]", ({ dataset: { readAs }, value }) =>
  change("edit", () => {
    const filled = rows().filter((row) => cellAt(row, readAs).value);
    return { edits: filled.map((row) => [row.dataset.field, { [readAs]: "", [value]: cellAt(row, readAs).value }]) };
  }),
);
on("click", "[data-names]", ({ dataset }) => {
  const edits = JSON.parse(dataset.names).map((name) => [name, {}]);
  change("edit", () => ({ edits }));
});
// The second click of a double one would fall on the next row, or on the change before.
on("click", "#spread, [data-spread], [data-remove-field], #undo", (button, event) => {
  if (event.detail > 1) return;
  const [fields, date] = [[button.closest("tr")?.dataset.field].filter(Boolean), one("#spread-on")?.value];
  const action = button.id === "undo" ? "undo" : button.matches("[data-remove-field]") ? "remove" : "spread";
  change(action, () => ({ fields, date }));
});
on("click", "[data-tab]", () => one("#spread-on") && (one("#spread-on").value = ""));
on("click", "[data-file]", (button) => save().then(() => download(button, `spring/${button.dataset.file}`, { choices })));

on("click", "#import", () => one("#dropping input").click());
on("drop", "#farm", (_, event) => weather.hidden && dropTable(event.dataTransfer.files));
takeTables(
  () => save().then(() => choices),
  (dropped) => {
    tell(farm.dataset.saving);
    change("merge", () => dropped);
  },
);

weather.addEventListener("change", (event) => {
  if (event.target.dataset.files) weather.elements.today.value = "";
  takeWeather();
});
on("click", "[data-station]", (button) => takeWeather((weather.elements["weather.station"].value = button.value)));
weather.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = one("#foresee");
  if (!button.ariaBusy) busy(button, () => takeWeather().then(() => showOutlook("spring/outlook", { choices })));
});
on("change", "#kept", (menu) => showOutlook(`spring/outlooks?name=${encodeURIComponent(menu.value)}`));

// What is typed as the tab closes still reaches the farm file.
addEventListener("pagehide", () => {
  if (unsent.size) navigator.sendBeacon("spring/edit", JSON.stringify({ choices, edits: unsentEdits() }));
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.addEventListener("reconnected", save);

fill(weather, choices.weather);
act("edit");
showOutlook("spring/outlooks");
