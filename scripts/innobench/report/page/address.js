// The view is kept in the address, after its #, so that a link shows what its sender saw.

const address = {
  followers: [],
  read: () => new URLSearchParams(location.hash.slice(1)),
  get: (name) => address.read().get(name),

  // A value of null removes its name, and an array gives it several times.
  changed(changes) {
    const view = new URLSearchParams([...address.read()].filter(([name, value]) => value && !(name in changes)));
    for (const [name, values] of Object.entries(changes)) for (const value of [values ?? []].flat()) view.append(name, value);
    return `#${String(view).replaceAll("%7E", "~")}`;
  },

  set(changes) {
    history.replaceState(history.state, "", address.changed(changes));
    address.follow();
  },

  // A step that Back undoes.
  go(changes) {
    history.pushState({ stepped: Object.keys(changes)[0] }, "", address.changed(changes));
    address.follow();
  },

  // A reader who came by a link has no step to go back to.
  undo(changes) {
    if (history.state?.stepped === Object.keys(changes)[0]) history.back();
    else address.set(changes);
  },

  follow() {
    for (const follower of address.followers) follower();
  },

  start() {
    address.follow();
    if (address.get("at")) byId(address.get("at"))?.scrollIntoView();
  },
};

addEventListener("popstate", address.follow);

// A link to a section keeps the rest of the view.
addEventListener("click", (event) => {
  const section = byId(event.target.closest?.('a[href^="#"]')?.hash.slice(1));
  if (!section || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  address.go({ at: section.id });
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
});
