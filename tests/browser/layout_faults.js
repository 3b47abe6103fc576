// What is wrong with the place of each formula on a page, as [fault, the formula's text].
document.querySelectorAll("details").forEach(details => details.open = true);
dispatchEvent(new Event("toggle"));
[...document.querySelectorAll(".scroll math")].flatMap(math => {
  const box = element => element.getBoundingClientRect();
  const frame = math.closest(".scroll"), room = box(frame);
  const unbreakable = element =>
    element.matches("math, .parts, .lines, .lines > mtr, .lines > mtr > mtd, .lines > mtr > mtd > mrow")
      ? [...element.children].flatMap(unbreakable) : [box(element)];
  const parts = unbreakable(math).filter(part => part.width > 0);
  const symbols = [...math.querySelectorAll("mi, mn, mtext")].map(box).filter(symbol => symbol.width > 0);
  const left = Math.min(...parts.map(part => part.left)), right = Math.max(...parts.map(part => part.right));
  const wraps = parts.some((part, i) => i > 0 && part.left < parts[i - 1].right - 8);
  const scrolls = frame.scrollWidth > frame.clientWidth + 1;
  const isDisplay = math.getAttribute("display") === "block";
  const length = parts.reduce((sum, part) => sum + part.width, 0);
  const faults = {
    "is broken, though it fits a line": wraps && isDisplay && length < .95 * room.width,
    "scrolls, though it could wrap": scrolls && math.matches(".parts") && parts.every(p => p.width < .95 * room.width),
    "is not centred": isDisplay && !scrolls && Math.abs(left - room.left - (room.right - right)) > 12,
    "starts out of reach": left < room.left - 1,
    "is cut off above or below": symbols.some(symbol => symbol.top < room.top - 1 || symbol.bottom > room.bottom + 1),
    "runs off the page": room.right > innerWidth && !frame.parentElement.closest(".scroll"),
  };
  return Object.keys(faults).filter(fault => faults[fault]).map(fault => [fault, math.textContent]);
});
