(() => {
  const form = document.querySelector(".sidebar form");
  if (!form) return;
  const [input, status, list] = form.children;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Nobody types a formula's symbols, so they are searched by name.
  const GREEK = {
    α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", η: "eta", θ: "theta", λ: "lambda",
    μ: "mu", π: "pi", ρ: "rho", σ: "sigma", τ: "tau", φ: "phi", χ: "chi",
  };
  // Reduces text to bare words in one spelling, without accents, case, punctuation, possessives or plurals.
  const fold = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
    .replace(/(?<!\p{sc=Greek})\p{sc=Greek}(?!\p{sc=Greek})/gu, letter => ` ${GREEK[letter] ?? letter} `)
    .replace(/['’ʼ]s\b/g, "").replace(/[^\p{L}\p{N}]+/gu, " ")
    .replace(/(?<=\p{L}{3}[iy])z(?=e|ing|ation)/gu, "s").replaceAll("skedastic", "scedastic")
    .replace(/\b(r|chi) ?(2|squared)\b/g, "$1 square").replace(/(\p{L}{2}[^s ])s\b/gu, "$1").trim();

  let loading;
  const load = () => loading ??= new Promise((onload, onerror) =>
    document.head.append(make("script", {src: form.dataset.index, onload, onerror})),
  ).then(() => window.searchIndex.flatMap(({page, title, sections}) =>
    sections.map(([anchor, heading, text, lessons = ""]) => ({
      href: form.dataset.root + page.split("/").map(encodeURIComponent).join("/") + (anchor && "#" + anchor),
      title, heading, text, inTitle: fold(title), inText: fold(text),
      inHeading: fold(heading || title), lessons: lessons.split(" ").map(fold),
    })),
  )).catch(() => loading = null);  // so that the next search tries again

  // A lone letter or a number must match a whole word, and a short word the start of one. Others match anywhere.
  function pattern(words) {
    const start = /^([a-z]{1,3}|\d+)\b/.test(words) ? "\\b" : "", end = /\b([a-z]|\d+)$/.test(words) ? "\\b" : "";
    return new RegExp(start + words + end, "g");
  }
  const count = (text, wanted) => text.match(wanted)?.length ?? 0;

  function read(typed, index) {
    const folded = fold(typed);
    // An operator such as %*% has no words, and is looked for as it is.
    if (!folded) return {score: ({text}) => typed ? text.split(typed).length - 1 : 0, marks: [], typed};
    const words = folded.split(" ").map(pattern);
    // The phrase matches with or without its spaces, so that "boxcox" and "Box-Cox" find each other.
    const letters = [...folded.replaceAll(" ", "")].join(" ?");
    const phrase = new RegExp(`(?<![a-z\\d])${letters}${/\b([a-z]|\d+)$/.test(folded) ? "\\b" : ""}`, "g");
    // A lesson's name counts as a heading, since its text may never use the name. Its first section ranks highest.
    const holdsLesson = ({lessons}) => lessons.some(name => count(name, phrase));
    const teaching = index.find(holdsLesson);
    const score = section => {
      const {inTitle, inHeading, inText, lessons} = section, times = count(inText, phrase);
      const asLesson = section === teaching ? 800 : 400 * holdsLesson(section);
      const asPhrase = 2000 * !!count(inHeading, phrase) + asLesson + (times && 100 + Math.min(times, 50));
      const names = [inHeading, ...lessons].join(" ");
      const each = words.map(word => 10 * !!count(names, word) + Math.min(count(inText, word), 5));
      if (!asPhrase && each.includes(0)) return 0;
      const sum = each.reduce((a, b) => a + b) / each.length;
      return asPhrase + sum + 300 * each.every(points => points >= 10) + 20 * !!count(inTitle, phrase);
    };
    return {score, marks: [phrase, ...words], typed};
  }

  // The words around the phrase, or else around the first word of it that the text has.
  function excerpt({text, inText}, {marks, typed}) {
    const words = text.split(" "), mark = marks.find(wanted => count(inText, wanted));
    let at = mark ? 0 : words.findIndex(word => word.includes(typed));
    for (let left = mark ? inText.search(mark) : 0; left > 0 && at < words.length; at++) {
      const {length} = fold(words[at]);
      left -= length && length + 1;
    }
    const start = Math.max(at - 5, 0);
    const shown = words.slice(start, start + 16).flatMap(word => {
      const isFound = marks.length ? marks.some(wanted => count(fold(word), wanted)) : word.includes(typed);
      return [isFound ? make("mark", {textContent: word}) : word, " "];
    });
    return [start ? "… " : "", ...shown, start + 16 < words.length ? "…" : ""];
  }

  function result(section, query) {
    const item = make("li"), link = item.appendChild(make("a", {href: section.href}));
    link.append(
      make("small", {textContent: section.heading && section.title}),
      make("b", {textContent: section.heading || section.title}),
      ...excerpt(section, query));
    return item;
  }

  async function search() {
    if (input.value.trim() && !window.searchIndex) status.textContent = {{ say("loading") | tojson }};
    const index = input.value.trim() ? await load() : [];
    if (!index) return status.textContent = {{ say("not-loaded", file=search_index) | tojson }};
    const query = read(input.value.trim(), index);
    const found = index.map(section => [query.score(section), section]).filter(([points]) => points);
    found.sort((a, b) => b[0] - a[0]);
    list.replaceChildren(...found.map(([, section]) => result(section, query)));
    status.textContent = query.typed && (found.length ? {{ say("results") | tojson }} + ` ${found.length}` : {{ say("no-results") | tojson }});
  }

  // The query is kept with this step of the history, where Back finds it.
  const remember = () => history.replaceState({...history.state, query: input.value}, "");
  addEventListener("hashchange", remember);
  input.oninput = () => { search(); remember(); };
  form.onsubmit = async event => {
    event.preventDefault();
    await search();
    list.querySelector("a")?.click();
  };
  form.hidden = false;
  input.value = history.state?.query ?? "";
  search();

  const wide = matchMedia("(min-width: 62rem)");
  (wide.onchange = () => document.querySelector(".sidebar details").open = wide.matches)();
})();
