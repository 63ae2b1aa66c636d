// Draws the form that Python describes, sends what is typed, and shows the result that Python returns.
export default function (component) {
  const { data } = component;
  const { root, state, edit, current } = link(component);

  root.oninput = ({ target }) => {
    root.firstChild.setAttribute("aria-busy", "true");
    edit(target.name, [target.value, target.dataset.unit]);
  };

  if (!current) return;
  if (state.layout !== data.layout) {
    const opened = root.querySelector(".rd-more")?.open;
    Object.assign(state, { layout: data.layout, html: {} });
    root.innerHTML = data.form;
    if (opened) root.querySelector(".rd-more")?.setAttribute("open", "");
  }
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
