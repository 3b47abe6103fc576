// Conveniences only: the page reads the same without them.
(() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const overflows = element => element.scrollWidth > element.clientWidth + 1;

  const copier = (className, label, text) => {
    const button = Object.assign(document.createElement("button"), {className, textContent: label});
    button.onclick = async () => {
      await navigator.clipboard.writeText(text());
      button.textContent = {{ say("copied") | tojson }};
      setTimeout(() => button.textContent = label, 1500);
    };
    return button;
  };
  if (navigator.clipboard) {
    // Without its last newline, a console would not run the last line, and the next paste would join it.
    for (const listing of all(".listing")) {
      listing.append(copier("copy", {{ say("copy") | tojson }}, () => `${listing.querySelector("code").textContent}\n`));
    }
    const allCode = document.getElementById(":all-code"), header = document.querySelector("main header");
    if (allCode && header) {
      const row = header.querySelector(".downloads") ?? header.appendChild(document.createElement("p"));
      row.className = "downloads";
      row.append(copier("copy-all", {{ say("copy-all") | tojson }}, () => allCode.content.textContent));
    }
  }

  for (const [number, tabset] of all(".tabset").entries()) {
    const panels = [...tabset.children];
    const list = Object.assign(document.createElement("div"), {role: "tablist"});
    const choose = chosen => panels.forEach((panel, i) => {
      panel.classList.toggle("chosen", i === chosen);
      Object.assign(list.children[i], {ariaSelected: i === chosen, tabIndex: i === chosen ? 0 : -1});
    });
    panels.forEach((panel, i) => {
      const tab = Object.assign(document.createElement("button"), {role: "tab", id: `:tab-${number}-${i}`});
      tab.innerHTML = panel.querySelector(":scope > .title")?.innerHTML ?? i + 1;
      tab.onclick = () => { choose(i); dispatchEvent(new Event("resize")); };
      tab.onkeydown = ({key}) => {
        const step = {ArrowRight: 1, ArrowLeft: panels.length - 1}[key];
        const next = step && list.children[(i + step) % panels.length];
        if (next) { next.focus(); next.click(); }
      };
      panel.role = "tabpanel";
      panel.setAttribute("aria-labelledby", tab.id);
      list.append(tab);
    });
    tabset.prepend(list);
    choose(0);
    // A link may lead into a tab that is not showing.
    const follow = () => {
      const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
      const holder = panels.findIndex(panel => panel.contains(target));
      if (holder >= 0) { choose(holder); target.scrollIntoView(); }
    };
    addEventListener("hashchange", follow);
    follow();
  }

  // A reload, such as a preview makes after each edit, keeps the folds as the reader left them.
  // A fold is known by its section and its summary, so an edit elsewhere does not shift it.
  const folds = new Map(), seen = {};
  let section = "";
  for (const element of all("main :is(h2, h3, h4, details)")) {
    if (!element.matches("details")) section = element.id;
    else {
      const name = `${section} ${element.querySelector("summary")?.textContent}`;
      folds.set(`${name} ${seen[name] = (seen[name] ?? 0) + 1}`, [element, element.open]);
    }
  }
  try {
    const key = `reportgen-folds:${location.pathname}`, left = JSON.parse(sessionStorage.getItem(key)) ?? {};
    if (performance.getEntriesByType("navigation")[0]?.type === "reload") {
      for (const [name, [fold]] of folds) fold.open = left[name] ?? fold.open;
    }
    addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(
      [...folds].filter(([, [fold, atFirst]]) => fold.open !== atFirst).map(([name, [fold]]) => [name, fold.open])))));
  } catch {}  // the browser allows this page no storage

  // The Tab key stops only at boxes that really scroll.
  const scrollers = all("pre[tabindex], .scroll, .rich");
  // Nothing scrolls on paper, and a Tab stop would add a tag to the PDF.
  let printing = false;
  const setStops = () => scrollers.map(element => !printing && overflows(element)).forEach((wide, i) =>
    wide ? scrollers[i].setAttribute("tabindex", 0) : scrollers[i].removeAttribute("tabindex"));
  document.fonts.ready.then(setStops);
  addEventListener("resize", setStops);
  addEventListener("toggle", setStops, true);

  const links = all(".contents a");
  const headings = links.map(link => document.getElementById(link.getAttribute("href").slice(1)));
  addEventListener("scroll", () => {
    const current = headings.findLastIndex(heading => heading?.getBoundingClientRect().top < innerHeight / 4);
    links.forEach((link, i) => link.ariaCurrent = i === current ? "true" : null);
  }, {passive: true});

  // Paper cannot unfold or scroll. What is too wide is made smaller, or the browser would shrink every page.
  const PAPER = "170mm";
  let undo = [];
  addEventListener("beforeprint", () => {
    printing = true;
    setStops();
    const folded = all("main details:not([open], .unprinted)");
    folded.forEach(details => details.open = true);
    const main = document.querySelector("main");
    const behind = all("[role=tabpanel]:not(.chosen)");
    behind.forEach(panel => panel.classList.add("chosen"));  // so that they can be measured
    main.style.cssText = `width: ${PAPER}; max-width: none; padding: 0; font-size: 10.5pt`;
    const rigid = all(".scroll, .rich, pre.output");
    const ratios = rigid.map(element => overflows(element) ? .97 * element.clientWidth / element.scrollWidth : 1);
    main.style.cssText = "";
    behind.forEach(panel => panel.classList.remove("chosen"));
    const scaled = rigid.flatMap((element, i) => [...element.children].map(child => [child, ratios[i]]));
    for (const [child, ratio] of scaled) {
      // Printed text can also wrap, so it need not become tiny.
      if (ratio < 1) child.style.zoom = child.matches("samp") ? Math.max(ratio, .75) : ratio;
    }
    undo = [folded, scaled];
  });
  addEventListener("afterprint", () => {
    undo[0]?.forEach(details => details.open = false);
    undo[1]?.forEach(([child]) => child.style.zoom = "");
    printing = false;
    setStops();
  });
})();
