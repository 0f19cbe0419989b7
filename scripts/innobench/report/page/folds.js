// Folds stay as the reader left them. The address lists, as `fold`, those that are not as the page first had them.

function followFold(fold) {
  const open = fold.openAtFirst !== address.has("fold", fold.dataset.fold);
  // One that the browser opened, to show what the reader searched for, is left alone.
  if (open !== fold.lastAsked) fold.open = fold.lastAsked = open;
  fold.fill?.();
}

function keepFold(fold, name) {
  fold.dataset.fold = name;
  fold.openAtFirst = fold.open;
  fold.firstElementChild.onclick = (event) => {
    event.preventDefault();
    fold.open = !fold.open;
    address.set({ fold: address.with("fold", name, fold.open !== fold.openAtFirst) });
  };
  followFold(fold);
  return fold;
}

// It fills itself when it is first opened.
function lazyFold(key, summary, fill, open = false) {
  const fold = element("details", open ? { open: "" } : {}, element("summary", {}, summary));
  fold.ontoggle = fold.fill = () => {
    if (fold.open && fold.children.length === 1) fold.append(...fill());
  };
  return keepFold(fold, shortName(`${key} ${open}`));
}

for (const [name, fold] of named(document.querySelectorAll("main details"), (fold) => fold.closest("section").id + fold.firstChild.textContent)) keepFold(fold, name);
address.followers.push(() => document.querySelectorAll("[data-fold]").forEach(followFold));
