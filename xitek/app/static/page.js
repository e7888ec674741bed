// What all screens share: asking the server, patching the page, and buttons that need no script of their own.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function on(type, selector, act) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });
}

/** Each tab has its own memory, which outlasts a reload. */
export function memory(name) {
  return {
    read: () => JSON.parse(sessionStorage.getItem(name)),
    write: (value) => sessionStorage.setItem(name, JSON.stringify(value)),
    forget: () => sessionStorage.removeItem(name),
  };
}

export function alarm(message) {
  Object.assign(one("#alert"), { textContent: message, hidden: !message });
}

let isWatching = false;

/** Once the server answers again, the alert goes and each screen takes up what it was doing. */
async function watchServer() {
  if (isWatching) return;
  isWatching = true;
  do await new Promise((resume) => setTimeout(resume, 1000));
  while (!(await fetch("../static/ear.svg").catch(() => null))?.ok);
  isWatching = false;
  if (one("#alert").textContent === document.body.dataset.offline) alarm("");
  document.dispatchEvent(new Event("reconnected"));
}

async function request(address, body) {
  const sent = { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(address, body === undefined ? {} : sent).catch(() => null);
  if (!response || response.status === 403) {
    watchServer();
    throw new Error(document.body.dataset.offline);
  }
  if (!response.ok) throw new Error((await response.json()).fault);
  return response;
}

/** The server's answer. What it refuses is thrown, as an error worded for the user. */
export async function ask(address, body) {
  return (await request(address, body)).json();
}

export function showFault(element, error) {
  const fault = Object.assign(document.createElement("p"), { className: "fault" });
  fault.textContent = error.message;
  element.replaceChildren(fault);
}

export async function busy(element, work) {
  element.setAttribute("aria-busy", "true");
  try {
    return await work();
  } finally {
    element.removeAttribute("aria-busy");
  }
}

/** Make `element` hold this HTML. Nodes that stay are kept, and so are the focus and a click under way. */
export function patch(element, html, isTypedIn = () => false) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  (function follow(old, fresh) {
    const wanted = [...fresh.childNodes];
    wanted.forEach((node, rank) => {
      const own = old.childNodes[rank];
      if (!own) return old.append(node);
      if (own.nodeName !== node.nodeName) return own.replaceWith(node);
      if (own.nodeType !== Node.ELEMENT_NODE) return void (own.nodeValue = node.nodeValue);
      const value = node.value;
      for (const name of own.getAttributeNames()) if (!node.hasAttribute(name)) own.removeAttribute(name);
      for (const name of node.getAttributeNames()) own.setAttribute(name, node.getAttribute(name));
      follow(own, node);
      if (own.matches("input, select") && own.value !== value && !isTypedIn(own)) own.value = value;
    });
    while (old.childNodes.length > wanted.length) old.lastChild.remove();
  })(element, template.content);
}

/** Put each error or doubt beside its key, and unfold what hides an error. */
export function showMessages(form, { errors, warnings }) {
  for (const place of all("[data-message]", form)) {
    const name = place.dataset.message;
    place.textContent = errors[name] ?? warnings[name] ?? "";
    place.classList.toggle("error", name in errors);
    if (place.textContent) place.closest("details")?.setAttribute("open", "");
  }
  for (const input of all("[name]", form)) input.setAttribute("aria-invalid", input.name in errors);
}

async function load(element, address) {
  await busy(element, () =>
    ask(address).then(
      (answer) => patch(element, answer.html),
      (error) => {
        showFault(element, error);
        document.addEventListener("reconnected", () => load(element, address), { once: true });
      },
    ),
  );
}

async function follow(element) {
  const answer = await ask(element.dataset.follow).catch((error) => alarm(error.message));
  if (answer?.over) return location.reload();
  if (answer) patch(element, answer.html);
  setTimeout(follow, 500, element);
}

export async function download(button, address, body) {
  if (button.ariaBusy) return;
  try {
    const response = await busy(button, () => request(address, body));
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    alarm("");
  } catch (error) {
    alarm(error.message);
  }
}

on("click", "#skip", () => one("main").focus());
on("click", "[data-afresh]", (link) => memory(`ask${link.search}`).forget());
on("click", "[data-show]", (button) => load(button.closest("[data-load]"), button.dataset.show));
on("click", "[data-download]", (button) => download(button, button.dataset.download));
on("click", "[data-post]", (button) =>
  busy(button, () => ask(button.dataset.post, {})).then(
    () => location.reload(),
    (error) => alarm(error.message),
  ),
);

// A choice that loads another page gets the focus back there, for those who use the keyboard.
const chooser = memory("chooser");
on("change", "select", (select) => {
  if (!select.form?.matches("[data-follows-choice]")) return;
  chooser.write(select.id);
  select.form.submit();
});
document.getElementById(chooser.read())?.focus();
chooser.forget();

all("[data-follow]").forEach(follow);
(async () => {
  for (const element of all("[data-load]:not([data-load=''])")) await load(element, element.dataset.load);
})();
