// Offers the server what this tab remembers: after a reload, and whenever the connection drops or returns.
export default function ({ setStateValue }) {
  tab.offer = () => setStateValue("change", { copy: tab.copy, lasting: tab.unrestored, token: Math.random() });
  if (tab.unrestored) tab.offer();

  // Offered on the way down, the copy is in the first request that a new session gets. Offered again on the way up,
  // it runs the whole page, without which a new session ignores the form.
  tab.watcher ??= new MutationObserver(() => tab.offer());
  tab.watcher.observe(document.querySelector("[data-test-connection-state]"), {
    attributeFilter: ["data-test-connection-state"],
  });
}
