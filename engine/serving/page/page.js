// The result is the page that `genepipe tag --to html` writes, shown in a frame that may run no script.
const EXAMPLE =
  "Vemurafenib blocks BRAF V600E in patients with melanoma. In A375 cells, it lowers ERK2 activity " +
  "and cyclin D1, but loss of PTEN brings resistance.";
const [form, frame] = ["form", "iframe"].map((name) => document.querySelector(name));
const { text, model, token, example } = form.elements;
let running;

function report(message, failed = false) {
  Object.assign(document.getElementById("status"), { textContent: message, className: failed ? "failed" : "" });
}

async function ask(path, options) {
  const headers = { "Content-Type": "text/plain", Authorization: `Bearer ${token.value.trim()}` };
  const reply = await fetch(path, { headers, ...options });
  if (reply.status === 401) {
    token.parentElement.hidden = false;
    throw new Error(token.value ? "That is not this server's token." : "This server needs its token.");
  }
  if (!reply.ok) throw new Error((await reply.json()).error.message);
  return reply;
}

async function listModels() {
  const { models } = await (await ask("health")).json();
  const names = Object.keys(models).filter((name) => models[name].op === "tag");
  model.replaceChildren(...names.map((name) => new Option(name)));
  model.parentElement.hidden = names.length < 2;
}

async function tag() {
  running?.abort();
  const { signal } = (running = new AbortController());
  report("Tagging…");
  try {
    if (!model.length) await listModels();
    const query = new URLSearchParams({ to: "html", types: "all", ...(model.value && { model: model.value }) });
    const page = await (await ask(`tag?${query}`, { method: "POST", body: text.value, signal })).text();
    frame.srcdoc = page.replace("<head>", '<head><base target="_blank">');
    frame.hidden = false;
    report("");
  } catch (error) {
    if (signal.aborted) return;
    frame.hidden = true;
    report(error instanceof TypeError ? "The server does not answer." : error.message, true);
  }
}

form.addEventListener("submit", (event) => (event.preventDefault(), tag()));
text.addEventListener("input", (event) => event.inputType === "insertFromPaste" && tag());
text.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && tag());
model.addEventListener("change", tag);
example.addEventListener("click", () => ((text.value = EXAMPLE), tag()));
listModels().catch((error) => report(error.message, true));
