// Draws the form that Python describes, sends what is typed, and shows the result that Python returns.
export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".rd-root");
  const state = (root.state ??= { edits: {}, html: {} });

  if (state.generation !== data.generation) {
    Object.assign(state, { generation: data.generation, edits: {}, token: null, layout: null });
  }
  if (state.layout !== data.layout) {
    const opened = root.querySelector(".rd-more")?.open;
    Object.assign(state, { layout: data.layout, html: {} });
    root.innerHTML = data.form;
    if (opened) root.querySelector(".rd-more")?.setAttribute("open", "");
  }

  root.oninput = ({ target }) => {
    state.edits[target.name] = [target.value, target.dataset.unit];
    state.token = Math.random();
    root.firstChild.setAttribute("aria-busy", "true");
    setStateValue("change", { token: state.token, generation: state.generation, edits: { ...state.edits } });
  };
  // Arrow keys move the caret here, not the slides.
  root.onkeydown = (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  };

  // A reply to an earlier keystroke is never shown.
  if (state.token && state.token !== data.seen) return;
  root.firstChild.removeAttribute("aria-busy");
  for (const [part, html] of Object.entries(data.parts)) {
    if (state.html[part] !== html) root.querySelector(`[data-part=${part}]`).innerHTML = state.html[part] = html;
  }
  for (const box of root.querySelectorAll("[name]")) {
    const problem = data.problems[box.name] ?? "";
    const note = root.querySelector(`#about-${box.name}`);
    if (note.textContent !== problem) note.textContent = problem;
    box.setAttribute("aria-invalid", Boolean(problem));
    if (box.tagName === "INPUT") box.placeholder = data.derived[box.name] ?? "";
    if (problem) box.closest(".rd-more")?.setAttribute("open", "");
  }
}
