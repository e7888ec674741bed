// A table that is dropped on the farm: what it would change is shown before it is merged.

import { fill, valuesOf } from "./forms.js";
import { alarm, ask, busy, on, one, patch } from "./page.js";

/** `choices` gives those of the screen, once it is saved. `merge` is called with what is confirmed. */
export function takeTables(choices, merge) {
  const dialog = one("#merge");
  let dropped;

  async function preview() {
    const sent = { choices: await choices(), ...dropped };
    try {
      patch(dialog, (await busy(dialog, () => ask("spring/preview", sent))).html);
      if (!dialog.open) dialog.showModal();
    } catch (error) {
      alarm(error.message);
    }
  }

  on("change", '[data-files="table"]', (zone) => {
    dropped = { file: valuesOf(one("#dropping")).table[0], columns: {} };
    fill(one("#dropping"), { table: [] });
    busy(zone, preview);
  });
  on("click", "#from-study", () => preview((dropped = { columns: {} })));
  on("change", "[data-holds]", (menu) => preview((dropped.columns[menu.dataset.holds] = menu.value)));
  on("click", "#leave", () => dialog.close());
  on("click", "#confirm", () => {
    dialog.close();
    merge(dropped);
  });
}
