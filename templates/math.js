// Firefox and WebKit cannot wrap a formula by CSS, so here the parts of one that is too wide become rows.
(() => {
  if (CSS.supports("display", "block math")) return;
  const formulas = [...document.querySelectorAll(".scroll math.parts")].map(math => [math, [...math.children]]);
  const element = (name, children, attributes = {}) => {
    const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", name);
    Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
    made.append(...children);
    return made;
  };

  // Puts as many parts on each line as fit. A part that is itself too wide takes lines of its own.
  const breakLines = (parts, room) => {
    const lines = [];
    let left = 0;
    for (const part of parts) {
      const {width} = part.getBoundingClientRect();
      if (width > room && part.classList.contains("parts")) lines.push(...breakLines(part.children, room));
      else if (width > left) lines.push([part]);
      else lines.at(-1).push(part);
      left = (width > left ? room : left) - width;
    }
    return lines;
  };

  const wrap = () => {
    for (const [math, parts] of formulas) {
      math.style.whiteSpace = "nowrap";
      math.replaceChildren(...parts);
    }
    const broken = formulas.map(([math, parts]) => {
      const frame = math.closest(".scroll");
      if (frame.scrollWidth <= frame.clientWidth + 1) return [];
      // Browsers reserve more room for stretchy brackets than those use, so scale the room by the share in use.
      const used = parts.reduce((sum, part) => sum + part.getBoundingClientRect().width, 0) / frame.scrollWidth;
      return breakLines(parts, used * (frame.clientWidth - 2));
    });
    formulas.forEach(([math], i) => {
      if (broken[i].length < 2) return;
      const cells = broken[i].map(line => element("mtd", [element("mrow", line.map(part => part.cloneNode(true)))]));
      const displaystyle = math.getAttribute("display") === "block";
      math.replaceChildren(element("mtable", cells.map(cell => element("mtr", [cell])), {class: "lines", displaystyle, align: "baseline -1"}));
    });
  };

  // A phone also reports a resize when its address bar slides away.
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && wrap());
  addEventListener("toggle", wrap, true);
  document.fonts.ready.then(wrap);
})();
