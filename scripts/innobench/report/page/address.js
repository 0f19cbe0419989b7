// The view is kept in the address, after its #, so that a link shows what its sender saw.

const address = {
  followers: [],
  read: () => new URLSearchParams(location.hash.slice(1)),
  get: (name) => address.read().get(name),
  has: (name, value) => address.read().getAll(name).includes(value),

  // The values of a name, with one of them added or taken out.
  with: (name, value, present) => [...address.read().getAll(name).filter((other) => other !== value), ...(present ? [value] : [])],

  // A value of null removes its name, and an array gives it several times.
  changed(changes) {
    const view = new URLSearchParams([...address.read()].filter(([name, value]) => value && !Object.hasOwn(changes, name)));
    for (const [name, values] of Object.entries(changes)) for (const value of [values ?? []].flat()) view.append(name, value);
    return `#${String(view).replaceAll("%7E", "~")}`;
  },

  // For what the page shows already.
  note(changes) {
    if (address.changed(changes) !== (location.hash || "#")) history.replaceState(history.state, "", address.changed(changes));
  },

  set(changes) {
    address.note(changes);
    address.follow();
  },

  // A step that Back undoes.
  go(changes) {
    scrolling.note();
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

  // When the page opens, on Back and Forward, and when a link is pasted into an open tab.
  arrive() {
    const wanted = scrolling.wanted();
    address.follow();
    scrolling.show(wanted);
  },
};

addEventListener("popstate", address.arrive);
