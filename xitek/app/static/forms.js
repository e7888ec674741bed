// Forms whose values outlast a reload, and places to drop files.

import { all, ask, busy, on, one } from "./page.js";

/** Each name's values, as lists of texts. */
export function valuesOf(form) {
  const values = {};
  for (const input of all("[name]", form)) {
    const own = (values[input.name] ??= []);
    if (input.matches("[data-lines]")) own.push(...input.value.split("\n"));
    else if (input.type !== "checkbox" || input.checked) own.push(input.value);
  }
  for (const zone of all("[data-files]", form)) values[zone.dataset.files] = pathsOf(zone);
  return values;
}

/** Those that differ from what the page came with. */
export function changesOf(form, first) {
  const entries = Object.entries(valuesOf(form));
  return Object.fromEntries(entries.filter(([name, own]) => `${own}` !== `${first[name]}`));
}

export function fill(form, values) {
  const left = structuredClone(values);
  for (const input of all("[name]", form)) {
    const own = left[input.name];
    if (!own) continue;
    if (input.matches("[data-lines]")) input.value = own.join("\n");
    else if (input.type === "checkbox") input.checked = own.includes(input.value);
    else input.value = own.shift();
    if (input.selectedIndex < 0) input.selectedIndex = 0;
  }
  for (const zone of all("[data-files]", form)) showFiles(zone, values[zone.dataset.files] ?? pathsOf(zone));
}

const pathsOf = (zone) => JSON.parse(zone.dataset.paths);

function showFiles(zone, paths) {
  zone.dataset.paths = JSON.stringify(paths);
  const chips = paths.map((path) => {
    const [chip, cross] = ["li", "button"].map((tag) => document.createElement(tag));
    const name = path.split(/[\\/]/).pop();
    Object.assign(cross, { type: "button", className: "cross", textContent: "×", ariaLabel: `${zone.dataset.remove} ${name}` });
    cross.onclick = () => {
      setFiles(zone, paths.filter((other) => other !== path));
      one("input", zone).focus();
    };
    chip.append(name, cross);
    return chip;
  });
  one(".chips", zone).replaceChildren(...chips);
}

function setFiles(zone, paths) {
  showFiles(zone, [...new Set(paths)]);
  zone.dispatchEvent(new Event("change", { bubbles: true }));
}

async function send(zone, files) {
  const [message, many] = [one(".message", zone), one("input", zone).multiple];
  const paths = many ? pathsOf(zone) : [];
  try {
    for (const file of many ? files : files.slice(0, 1)) {
      if (file.size > Number(zone.dataset.most)) throw new Error(zone.dataset.tooLarge);
      paths.push((await busy(zone, () => ask(`upload?name=${encodeURIComponent(file.name)}`, file))).path);
    }
    message.textContent = "";
    if (files.length) setFiles(zone, paths);
  } catch (error) {
    message.textContent = error.message;
    message.classList.add("error");
  }
}

for (const input of all("[data-files] input")) {
  input.addEventListener("change", (event) => {
    event.stopPropagation();
    send(input.closest("[data-files]"), [...input.files]);
    input.value = "";
  });
}
// A file that misses its place would otherwise be opened instead of the page.
for (const type of ["dragover", "drop"]) document.addEventListener(type, (event) => event.preventDefault());
on("dragover", "[data-files]", (zone) => zone.classList.add("over"));
on("dragleave", "[data-files]", (zone) => zone.classList.remove("over"));
on("drop", "[data-files]", (zone, event) => {
  zone.classList.remove("over");
  send(zone, [...event.dataTransfer.files]);
});
