// The table of fields, which the tab remembers, with its advice and its outlook.

import { fill, valuesOf } from "./forms.js";
import { ask, busy, download, memory, on, one, patch, showFault, showMessages } from "./page.js";

const card = one("#fields");
const weather = one("#weather");
const [advice, outlook] = [one("#advice"), one("#outlook")];
const offered = JSON.parse(card.dataset.columns);
const known = JSON.parse(card.dataset.known);
const insist = one("#insist");
const kept = memory(`spring/${card.dataset.draft}`);
const draft = { rows: JSON.parse(card.dataset.rows), before: null, added: [], weather: {}, insist: false, ...kept.read() };
let requests = 0;
let forecasts = 0;

function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** What the stage calls for, what the user added, and whatever holds a value. */
function columns() {
  const names = new Set([...draft.added, ...draft.rows.flatMap(Object.keys)]);
  const own = [...names].filter((name) => !offered.some((column) => column.name === name));
  return [
    ...offered.filter((column) => column.is_asked),
    ...offered.filter((column) => !column.is_asked && names.has(column.name)),
    ...own.map((name) => ({ name, label: name, hint: "", is_unread: !known.includes(name.split(" (")[0]) })),
  ];
}

function cell(row, { name, label, choices }) {
  const value = row[name] ?? "";
  const options = Object.entries({ [value]: value, ...choices, "": "–" });
  const input = choices ? made("select", {}, ...options.map(([own, text]) => new Option(text, own))) : made("input");
  Object.assign(input, { value, autocomplete: "off", ariaLabel: `${label}, ${row.field ?? ""}` });
  input.dataset.column = name;
  input.oninput = () => {
    if (input.value) row[name] = input.value;
    else delete row[name];
    draft.before = null;
    keep();
  };
  input.onchange = advise;
  return made("td", {}, input);
}

/** A column of the user's own is left aside, until it is read as one that holds nothing yet. */
function meaning(name) {
  const free = offered.filter((column) => !draft.rows.some((row) => column.name in row));
  const options = free.map((column) => new Option(`${card.dataset.readAs} ${title(column)}`, column.name));
  const menu = made("select", { ariaLabel: name }, new Option(card.dataset.aside, ""), ...options);
  menu.onchange = () => {
    const renamed = ({ [name]: value, ...row }) => (value ? { ...row, [menu.value]: value } : row);
    replaceRows(draft.rows.map(renamed));
  };
  return menu;
}

const title = ({ name, label, hint }) => (label === name ? `${name}, ${hint}` : label);

function keep() {
  kept.write(draft);
  one("#undo").hidden = !draft.before;
}

function show() {
  const shown = columns();
  const heads = shown.map(({ name, label, hint, is_unread }) =>
    made("th", { scope: "col" }, label, made("small", {}, is_unread ? meaning(name) : hint)),
  );
  one("thead", card).replaceChildren(made("tr", {}, ...heads, made("td")));
  const lines = draft.rows.map((row) => {
    const cross = made("button", { className: "cross", ariaLabel: `${card.dataset.remove} ${row.field ?? ""}` }, "×");
    cross.onclick = () => {
      replaceRows(draft.rows.filter((other) => other !== row));
      one("#undo").focus();
    };
    return made("tr", {}, ...shown.map((column) => cell(row, column)), made("td", {}, cross));
  });
  one("tbody", card).replaceChildren(...lines);
  const others = offered.filter((column) => !shown.includes(column));
  one("#other-columns").replaceChildren(...others.map((column) => new Option(title(column), column.name)));
  keep();
}

function replaceRows(rows) {
  [draft.before, draft.rows] = [draft.rows, rows];
  show();
  advise();
}

const table = () => ({ rows: draft.rows.filter((row) => Object.keys(row).length), insist: draft.insist });

const offerToInsist = (answer) => (insist.closest("p").hidden = !(answer.on_practice || draft.insist));

function dropOutlook() {
  forecasts++;
  outlook.replaceChildren();
}

/** An outlook that no longer matches the table is taken away. */
async function advise() {
  const rank = ++requests;
  dropOutlook();
  advice.ariaBusy = true;
  const answer = await ask(advice.dataset.address, table()).catch((error) => error);
  if (rank !== requests) return;
  advice.ariaBusy = null;
  offerToInsist(answer);
  if (answer instanceof Error) showFault(advice, answer);
  else patch(advice, answer.html);
}

async function foresee() {
  const rank = forecasts;
  const { today, ...typed } = valuesOf(weather);
  try {
    const answer = await ask(outlook.dataset.address, { ...table(), typed, today: today[0] });
    showMessages(weather, answer);
    if (answer.on_practice) offerToInsist(answer);
    if (rank === forecasts) patch(outlook, answer.html);
  } catch (error) {
    showFault(outlook, error);
    if (typed["weather.files"].length) one("#reading").open = true;
  }
}

on("click", "#add-field", () => {
  let rank = draft.rows.length + 1;
  while (draft.rows.some((row) => row.field === card.dataset.new + rank)) rank++;
  replaceRows([...draft.rows, { field: card.dataset.new + rank }]);
  one("tbody tr:last-child input", card).select();
});
on("click", "#add-column", () => {
  const name = one("#other-columns").value;
  if (!name) return;
  draft.added.push(name);
  show();
  one(`[data-column="${name}"]`, card)?.focus();
});
on("click", "#undo", () => replaceRows(draft.before));
on("click", "#keep-table", (button) => download(button, "fields.csv", table()));
on("click", "#workbook", (button) => download(button, button.dataset.address, table()));
on("change", '[data-files="table"]', async (zone) => {
  const [path] = valuesOf(card).table;
  fill(card, { table: [] });
  try {
    const { rows, notes } = await busy(zone, () => ask(`fields?file=${encodeURIComponent(path)}`));
    one("#on-table").replaceChildren(...notes.map((note) => made("li", {}, note)));
    replaceRows(rows);
  } catch (error) {
    Object.assign(one(".message", zone), { textContent: error.message, className: "message error" });
  }
});
on("change", "#insist", () => {
  draft.insist = insist.checked;
  keep();
  advise();
});
// After Back, the browser would leave the menus on the sheet and stage that were chosen next.
addEventListener("pageshow", () => one("[data-follows-choice]").reset());
for (const type of ["input", "change"]) {
  weather.addEventListener(type, () => {
    const values = valuesOf(weather);
    if (JSON.stringify(values) !== JSON.stringify(draft.weather)) dropOutlook();
    draft.weather = values;
    keep();
  });
}
weather.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!one("#foresee").ariaBusy) busy(one("#foresee"), foresee);
});

insist.checked = draft.insist;
fill(weather, draft.weather);
show();
advise();
