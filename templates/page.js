// Conveniences only: the page reads the same without them.
(() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const overflows = element => element.scrollWidth > element.clientWidth + 1;

  for (const listing of navigator.clipboard ? all(".listing") : []) {
    const button = Object.assign(document.createElement("button"), {className: "copy", textContent: "Copy"});
    button.onclick = async () => {
      await navigator.clipboard.writeText(listing.querySelector("code").textContent);
      button.textContent = "Copied";
      setTimeout(() => button.textContent = "Copy", 1500);
    };
    listing.append(button);
  }

  // Only what scrolls needs a stop for the Tab key.
  const scrollers = all("pre[tabindex], .scroll, .rich");
  // On paper nothing does, and a stop would add a tag to the PDF.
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
    const folded = all("main details:not([open])");
    folded.forEach(details => details.open = true);
    const main = document.querySelector("main");
    main.style.cssText = `width: ${PAPER}; max-width: none; padding: 0; font-size: 10.5pt`;
    const rigid = all(".scroll, .rich, pre.output");
    const ratios = rigid.map(element => overflows(element) ? .97 * element.clientWidth / element.scrollWidth : 1);
    main.style.cssText = "";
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
