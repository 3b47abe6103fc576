// Shows the sections one at a time, each made small enough to fit.
(() => {
  const HEIGHT = 720, NARROWEST = 960, WIDEST = 1280;
  const root = document.documentElement, slides = [...document.querySelectorAll("main > .slide")];
  const within = (element, selector) => [...element.querySelectorAll(selector)];
  const isWide = element => element.scrollWidth > element.clientWidth + 1;
  const isOverview = () => root.classList.contains("overview");

  // What is too wide shrinks on its own, and then the whole slide does until it is short enough.
  const fit = slide => {
    const frame = slide.querySelector(".frame"), content = frame.firstElementChild;
    const rigid = within(content, "pre, .scroll, .rich");
    for (let size = 1; size > .1; size *= .94) {
      content.style.zoom = size;
      for (const box of rigid) for (const child of box.children) Object.assign(child.style, {zoom: "", whiteSpace: ""});
      for (const box of rigid) {
        for (let share = 1, tries = 0; isWide(box) && tries < 6; tries++) {
          share *= .98 * box.clientWidth / box.scrollWidth;
          // Lines of code and output wrap before they become tiny.
          const look = box.matches("pre") && share < .6 ? {zoom: .6, whiteSpace: "pre-wrap"} : {zoom: share};
          for (const child of box.children) Object.assign(child.style, look);
        }
      }
      if (frame.scrollHeight <= frame.clientHeight && !isWide(frame)) break;
    }
  };
  let width = 0;
  const layOut = (again = false) => {
    const shape = Math.round(HEIGHT * innerWidth / innerHeight), before = width;
    width = root.classList.contains("printing") ? WIDEST : Math.min(Math.max(shape, NARROWEST), WIDEST);
    root.style.setProperty("--slide-width", `${width}px`);
    root.style.setProperty("--slide-scale", Math.min(innerWidth / width, innerHeight / HEIGHT));
    if (!again && width === before) return fit(slides[current]);
    within(root, ".content, .scroll > *").forEach(element => element.style.zoom = "");
    dispatchEvent(new Event("toggle"));  // makes math.js wrap long formulas again
    slides.forEach(fit);
  };

  const stepsOf = slide => within(slide, ".pause, .fragment, li").filter(step =>
    step.matches(".pause, .fragment") ||
    (step.closest(".incremental, .nonincremental, .notes, .footnotes")?.matches(".incremental:not(.nonincremental)")));
  let current = 0, taken = 0;
  const show = (index, steps = 0) => {
    current = Math.min(Math.max(index, 0), slides.length - 1);
    const all = stepsOf(slides[current]);
    taken = Math.min(steps, all.length);
    all.forEach((step, i) => step.classList.toggle("waiting", i >= taken));
    slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
    controls.classList.toggle("at-start", current === 0);
    if (isOverview()) slides[current].scrollIntoView({block: "nearest"});
  };
  const go = (index, steps) => {
    show(index, steps);
    if (location.protocol !== "about:") history.replaceState(null, "", `#${current + 1}`);
  };
  const next = () => {
    if (!isOverview() && taken < stepsOf(slides[current]).length) show(current, taken + 1);
    else if (current < slides.length - 1) go(current + 1);
  };
  const back = () => {
    if (!isOverview() && taken) show(current, taken - 1);
    else if (current) go(current - 1, Infinity);
  };
  const toggleOverview = () => { root.classList.toggle("overview"); show(current, taken); };
  // The address holds a slide's number, or the anchor of something on it.
  const follow = () => {
    const name = decodeURIComponent(location.hash.replace(/^#\/?/, "")), target = document.getElementById(name);
    if (target) show(slides.indexOf(target.closest(".slide")), target.closest(".top") ? 0 : Infinity);
    else show((parseInt(name) || 1) - 1);
  };

  const controls = Object.assign(document.createElement("nav"), {className: "controls", ariaLabel: {{ say("slides") | tojson }}});
  const overviewName = {{ say("overview") | tojson }};
  for (const [textContent, title, act] of [
    ["←", {{ say("back") | tojson }}, back],
    [overviewName, `${overviewName} (O)`, toggleOverview],
    ["→", {{ say("next") | tojson }}, next],
  ]) {
    const onclick = event => { act(); if (event.detail) event.target.blur(); };
    controls.append(Object.assign(document.createElement("button"), {textContent, title, ariaLabel: title, onclick}));
  }
  const keys = {
    ArrowRight: next, ArrowDown: next, PageDown: next, " ": next, ArrowLeft: back, ArrowUp: back, PageUp: back,
    Home: () => go(0), End: () => go(slides.length - 1, Infinity), o: toggleOverview, Escape: toggleOverview,
    Enter: () => isOverview() && toggleOverview(),
    n: () => { root.classList.toggle("without-notes"); layOut(true); },
    f: () => document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen(),
  };
  addEventListener("keydown", event => {
    const {key, target} = event, act = key === " " && event.shiftKey ? back : keys[key] ?? keys[key.toLowerCase()];
    const own = [" ", "Enter"].includes(key) ? "a, button, summary, " : /Left|Right/.test(key) ? "[role=tab]:focus-visible, " : "";
    if (!act || event.ctrlKey || event.metaKey || event.altKey || target.closest?.(`${own}input, textarea, select`)) return;
    event.preventDefault();
    act();
  });
  let touch;
  addEventListener("touchstart", ({touches}) => touch = touches.length === 1 ? touches[0] : null, {passive: true});
  addEventListener("touchend", ({changedTouches: [end]}) => {
    if (!touch || isOverview() || visualViewport.scale > 1.05) return;
    const across = end.clientX - touch.clientX;
    if (Math.abs(across) > Math.max(40, Math.abs(end.clientY - touch.clientY))) (across < 0 ? next : back)();
  });
  slides.forEach((slide, i) => slide.addEventListener("click", () => {
    if (isOverview()) { go(i); toggleOverview(); }
  }));
  addEventListener("hashchange", follow);
  addEventListener("resize", () => layOut());
  addEventListener("toggle", ({target}) => target.closest?.(".slide") && fit(target.closest(".slide")), true);
  for (const [name, printing] of [["beforeprint", true], ["afterprint", false]]) {
    addEventListener(name, () => { root.classList.toggle("printing", printing); layOut(true); });
  }

  root.classList.add("deck");
  document.body.append(controls);
  follow();
  layOut();
  addEventListener("load", () => document.fonts.ready.then(() => layOut(true)));
})();
