// Each slide on which something is cut off, or that has shrunk to under half its size.
(async () => {
  await document.fonts.ready;
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll(".slide")].flatMap((slide, i) => {
    const edge = slide.querySelector(".frame").getBoundingClientRect(), content = slide.querySelector(".content");
    const faults = [];
    if (edge.left < 0 || edge.top < 0 || edge.right > innerWidth || edge.bottom > innerHeight) faults.push("off the screen");
    if (content.style.zoom < .5) faults.push(`shrunk to ${content.style.zoom}`);
    // WebKit reports what is zoomed at its size before the zoom.
    const scale = edge.width / content.getBoundingClientRect().width;
    for (const part of content.querySelectorAll("p, li, img, table, pre, h2, h3, .scroll")) {
      const box = part.getBoundingClientRect();
      if (!box.height || part.closest("details:not([open])")) continue;
      const slack = 5;  // a formula's padding hangs into the margin
      const isOutside = box.bottom * scale > edge.bottom + slack || box.right * scale > edge.right + slack || box.left * scale < edge.left - slack;
      if (isOutside || (part.matches("pre, .scroll") && part.scrollWidth > part.clientWidth + 1)) faults.push(part.tagName);
    }
    return faults.map(fault => `slide ${i + 1}: ${fault}`);
  });
})()
