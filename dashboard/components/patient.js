// Draws the form that Python describes, sends what is typed, and shows the result that Python returns.
// The quick route's reply is drawn first. The session hears of an edit at a pause, or before anything else is touched.
const PAUSE_MS = 150;

function draw(root, state, { parts, boxes }) {
  for (const [name, html] of Object.entries(parts)) {
    const part = root.querySelector(`[data-part=${name}]`);
    if (state.html[name] !== html) part.innerHTML = state.html[name] = html;
    part.removeAttribute("aria-busy");
  }
  for (const box of boxes ? root.querySelectorAll("[name]") : []) {
    const frame = box.closest(".rd-box");
    const [problem, derived] = [boxes.problems[box.name] ?? "", boxes.derived[box.name] ?? ""];
    if (frame.lastChild.textContent !== problem) {
      frame.lastChild.textContent = problem;
      box.setAttribute("aria-invalid", Boolean(problem));
      if (problem) box.closest(".rd-more")?.setAttribute("open", "");
    }
    if (box.tagName === "INPUT" && box.placeholder !== derived) box.placeholder = derived;
    frame.classList.toggle("rd-invented", boxes.invented.includes(box.name));
  }
}

function drawForm(root, state, { form, layout }) {
  const closed = [...root.querySelectorAll(".rd-more:not([open]) summary")].map((title) => title.textContent);
  const focused = root.getRootNode().activeElement?.id;
  // Python has had every edit, and may since have changed one.
  Object.assign(state, { layout, html: {}, edits: {} });
  root.innerHTML = form;
  for (const title of root.querySelectorAll(".rd-more summary")) title.parentNode.open = !closed.includes(title.textContent);
  if (focused) root.querySelector(`#${focused}`)?.focus();
}

async function ask(root, state) {
  const { token, edits } = state.pending;
  const body = `{"view":${state.route.view},"edits":${JSON.stringify(edits)}}`;
  const reply = await fetch(state.route.url, { method: "POST", body });
  if (!reply.ok) throw new Error(`The route answered ${reply.status}.`);
  const [reader, decoder] = [reply.body.getReader(), new TextDecoder()];
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
    rest = lines.pop();
    for (const line of lines) if (state.pending?.token === token) draw(root, state, JSON.parse(line));
  }
}

export default function (component) {
  const { data } = component;
  const { root, state, edit, note, flush, current, forgotten } = link(component);
  const markOutOfDate = () => root.querySelectorAll("[data-part]").forEach((part) => (part.ariaBusy = true));
  if (!forgotten) state.route = data.route;

  root.oninput = ({ target }) => {
    markOutOfDate();
    if (target.dataset.unitOf) {
      // Anything typed before the form is drawn again is already in the new unit.
      root.querySelector(`#${target.dataset.unitOf}`).dataset.unit = target.value;
      return edit("units", { ...state.edits.units, [target.dataset.unitOf]: target.value });
    }
    note(target.name, [target.value, target.dataset.unit]);
    if (!state.route || state.edits.units) return flush();
    ask(root, state).catch(() => state.flush());
    clearTimeout(state.pause);
    state.pause = setTimeout(() => state.flush(), PAUSE_MS);
  };
  root.onclick = ({ target }) => {
    if (target.dataset.open) edit("open", target.dataset.open);
    if (!target.dataset.reply) return;
    markOutOfDate();
    state.layout = null;
    edit(...JSON.parse(target.dataset.reply));
  };

  state.flush = flush;
  state.stop?.();
  const leaving = new AbortController();
  const options = { capture: true, signal: leaving.signal };
  window.addEventListener("pointerdown", flush, options);
  window.addEventListener("keydown", ({ key }) => /^(Page|Enter|Escape)/.test(key) && flush(), options);
  root.addEventListener("focusout", ({ relatedTarget }) => root.contains(relatedTarget) || flush(), options);
  state.stop = () => leaving.abort();

  if (current) {
    if (state.layout !== data.layout) drawForm(root, state, data);
    draw(root, state, data.shown);
  }
  return state.stop;
}
