import type { Page } from "playwright-core";
import { layoutFlaws } from "./layout-flaws.ts";

export interface Room {
  /** On a phone the page may scroll down. Nothing inside it may scroll anywhere. */
  scrolls?: boolean;
  /** The smallest type that can be read, in pixels on the screen. */
  leastType: number;
}

/**
 * An audience cannot scroll or hover. So in a lesson this also counts text that is behind a scroll bar or an
 * ellipsis, under something else, or too small, and cards that leave the stage.
 */
export async function roomFlaws(page: Page, room: Room): Promise<string[]> {
  const own = await page.evaluate(({ scrolls, leastType }) => {
    const SLACK = 2;
    const flaws: string[] = [];
    const isOutside = (inner: DOMRect, outer: DOMRect, slackDown = SLACK) =>
      inner.left < outer.left - SLACK ||
      inner.right > outer.right + SLACK ||
      inner.top < outer.top - slackDown ||
      inner.bottom > outer.bottom + slackDown;
    const isPainted = (element: Element) => {
      const { backgroundColor, backgroundImage } = getComputedStyle(element);
      return backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
    };
    const lesson = document.querySelector(".lesson, .exercise") as Element;

    if (!scrolls && document.documentElement.scrollHeight > innerHeight + SLACK)
      flaws.push("the page scrolls");
    for (const box of lesson.querySelectorAll(".script-text, .stage, .panels")) {
      if (box.scrollHeight > box.clientHeight + SLACK || box.scrollWidth > box.clientWidth + SLACK)
        flaws.push(`${box.className} scrolls`);
    }
    if (!lesson.querySelector(".stage .replica")) flaws.push("the stage has no room for the partitions");

    // Hit testing is how the browser tells what lies on top, and it passes over what ignores the pointer.
    const probing = document.head.appendChild(document.createElement("style"));
    probing.textContent = ":is(.lesson, .exercise) * { pointer-events: auto !important }";
    const walker = document.createTreeWalker(lesson, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const element = node.parentElement;
      const text = node.textContent?.trim().slice(0, 40);
      if (!text || !element?.checkVisibility() || element.closest(".offscreen, .flight")) continue;
      const type = Number.parseFloat(getComputedStyle(element).fontSize) * element.currentCSSZoom;
      if (type < leastType) flaws.push(`"${text}" is ${type.toFixed(1)} pixels high`);
      const range = document.createRange();
      range.selectNode(node);
      for (const rect of range.getClientRects()) {
        if (rect.width < SLACK) continue;
        for (let box: Element | null = element; box; box = box.parentElement) {
          const { overflowX, textOverflow } = getComputedStyle(box);
          if (overflowX === "visible") continue;
          const edge = box.getBoundingClientRect();
          // The least excess brings on an ellipsis, which takes the place of whole letters.
          const isShortened = textOverflow === "ellipsis" && rect.right > edge.right + 0.05;
          // A line of text is measured with some room above and below its letters.
          if (isShortened || isOutside(rect, edge, rect.height / 4)) flaws.push(`"${text}" is clipped`);
        }
        const stack = document.elementsFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
        const above = stack.slice(0, Math.max(0, stack.indexOf(element)));
        if (above.some((other) => !other.contains(element) && !other.closest(".flight") && isPainted(other)))
          flaws.push(`"${text}" is covered`);
      }
    }
    probing.remove();
    return flaws;
  }, room);
  return [...new Set([...own, ...(await layoutFlaws(page))])];
}
