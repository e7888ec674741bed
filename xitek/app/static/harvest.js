// The review of past harvests, made again whenever its table, its weather or its sheet changes.

import { fill, valuesOf } from "./forms.js";
import { takeTables } from "./merging.js";
import { alarm, ask, busy, download, on, one, patch, showMessages } from "./page.js";

const [review, weather, working] = ["#review", "#weather", "#working"].map((id) => one(id));
const choices = () => ({ ...JSON.parse(review.dataset.choices), sheet: one("#sheet").value });
let queue = Promise.resolve();

/** Requests go one at a time. Each may first act on the farm. */
function refresh(first = () => {}) {
  queue = queue.then(async () => {
    working.hidden = false;
    try {
      await first();
      const { html, errors } = await busy(review, () => ask("harvest/review", { choices: choices(), weather: valuesOf(weather) }));
      patch(review, html);
      showMessages(weather, { errors, warnings: {} });
      if (one(".fault", review)) one("#reading").open = true;
      alarm("");
    } catch (error) {
      alarm(error.message);
    }
    working.hidden = true;
  });
}

takeTables(choices, (dropped) => refresh(() => ask("harvest/merge", { choices: choices(), ...dropped })));
weather.addEventListener("change", () => refresh());
weather.addEventListener("submit", (event) => event.preventDefault());
on("change", "#sheet", () => refresh());
on("click", "[data-station]", (button) => refresh(() => (weather.elements["weather.station"].value = button.value)));
on("click", "#table", (button) => download(button, "harvest/table", { choices: choices() }));
on("click", "#forget", () => {
  fill(weather, { "weather.files": [] });
  refresh(() => ask("harvest/forget", {}));
});
document.addEventListener("reconnected", () => refresh());

refresh();
