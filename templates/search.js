(() => {
  const form = document.querySelector(".sidebar form");
  if (!form) return;
  const [input, status, list] = form.children;
  const MOST = 20;
  // Without accents or case, and with mathematical letters as plain ones.
  const fold = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let sections;

  const load = () => sections ??= new Promise((resolve, onerror) => document.head.append(make("script", {
    src: form.dataset.index,
    onerror,
    onload: () => resolve(window.searchIndex.flatMap(({page, title, sections}) =>
      sections.map(([anchor, heading, text]) => ({
        href: form.dataset.root + page.split("/").map(encodeURIComponent).join("/") + (anchor && "#" + anchor),
        title, heading, text, inHeading: fold(heading || title), inText: fold(text),
      })))),
  })));

  const score = (section, words) => words.reduce((product, word) =>
    product * (10 * section.inHeading.includes(word) + Math.min(section.inText.split(word).length - 1, 5)), 1);

  function excerpt(text, word) {
    const words = text.split(" ");
    const start = Math.max(words.findIndex(other => fold(other).includes(word)) - 5, 0);
    return (start ? "… " : "") + words.slice(start, start + 16).join(" ") + (start + 16 < words.length ? " …" : "");
  }

  function result(section, word) {
    const item = make("li"), link = item.appendChild(make("a", {href: section.href}));
    link.append(
      make("small", {textContent: section.heading && section.title}),
      make("b", {textContent: section.heading || section.title}),
      excerpt(section.text, word));
    return item;
  }

  async function search() {
    const index = await load().catch(() => null);
    if (!index) return status.textContent = `The search needs ${form.dataset.index} beside this page.`;
    const words = fold(input.value).match(/\S+/g) ?? [];
    const found = words.length ? index.map(s => [score(s, words), s]).filter(([points]) => points) : [];
    found.sort((a, b) => b[0] - a[0]);
    list.replaceChildren(...found.slice(0, MOST).map(([, section]) => result(section, words[0])));
    status.textContent = words.length ? `${found.length || "No"} result${found.length === 1 ? "" : "s"}` : "";
  }

  form.hidden = false;
  input.oninput = search;
  form.onsubmit = event => {
    event.preventDefault();
    list.querySelector("a")?.click();
  };
  const wide = matchMedia("(min-width: 62rem)");
  (wide.onchange = () => document.querySelector(".sidebar details").open = wide.matches)();
})();
