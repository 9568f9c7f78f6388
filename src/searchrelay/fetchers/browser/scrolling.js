// Triggers what a page loads on scroll. Runs before page.js, which exports these functions.
(() => {
  const MAX_STEPS = 50;
  const MIN_CONTAINER_HEIGHT = 100;
  const MIN_WINDOW_HEIGHT = 500; // shorter content does not scroll in a visitor's window either
  const MIN_REMOVED_LINES = 5;
  const HEIGHT_MARGIN = 1.5; // a virtualized list only estimates the height of its rows
  // Observers of these only prefetch links or load media.
  const IGNORED_TARGETS = "a, img, picture, svg, video";

  // Counts scroll listeners and observed elements. A new one is a reason to scroll again.
  let triggerCount = 0;
  const addNativeListener = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (...args) {
    if (args[0] === "scroll") triggerCount++;
    return addNativeListener.apply(this, args);
  };

  // Observers are told that every target is in view, and never that one has left it.
  const observations = new Map();
  const knownTargets = new WeakSet();

  window.IntersectionObserver = class extends IntersectionObserver {
    #observation;

    constructor(callback, options) {
      const targets = new Map();
      super((entries) => {
        const forwarded = entries.filter(({ target }) => !targets.get(target)?.isManaged);
        for (const { target, isIntersecting } of forwarded) {
          if (isIntersecting && targets.has(target)) targets.set(target, describeTarget(target));
        }
        if (forwarded.length) callback.call(this, forwarded, this);
      }, options);
      this.#observation = { callback, targets };
    }

    observe(target) {
      super.observe(target);
      const { targets } = this.#observation;
      if (targets.has(target) || target.matches(IGNORED_TARGETS)) return;
      if (!knownTargets.has(target)) triggerCount++;
      knownTargets.add(target);
      targets.set(target, {});
      observations.set(this, this.#observation);
    }

    unobserve(target) {
      super.unobserve(target);
      this.#observation.targets.delete(target);
    }

    disconnect() {
      super.disconnect();
      this.#observation.targets.clear();
      observations.delete(this);
    }
  };

  function describeTarget(target) {
    return { top: target.offsetTop, text: target.textContent };
  }

  // A target is reported once, unless it is the sentinel of a feed, which new items push down.
  function claimEntry(target, targets) {
    if (!target.checkVisibility()) return [];
    const [last, current] = [targets.get(target), describeTarget(target)];
    targets.set(target, { ...current, isManaged: true });
    if ("text" in last && !(current.text === last.text && current.top > last.top)) return [];
    const rect = target.getBoundingClientRect();
    const rects = { boundingClientRect: rect, intersectionRect: rect, rootBounds: rect };
    return {
      target,
      isIntersecting: true,
      intersectionRatio: 1,
      time: performance.now(),
      ...rects,
    };
  }

  function notifyObservers() {
    for (const [observer, { callback, targets }] of observations) {
      const entries = [...targets.keys()].flatMap((target) => claimEntry(target, targets));
      if (entries.length) queueMicrotask(() => callback.call(observer, entries, observer));
    }
  }

  function findContainers() {
    const isContainer = (element) =>
      element.clientHeight >= MIN_CONTAINER_HEIGHT &&
      /auto|scroll/.test(getComputedStyle(element).overflowY);
    const nested = [...document.querySelectorAll("body, body *")].filter(isContainer);
    return [document.scrollingElement ?? document.documentElement, ...nested];
  }

  function dispatchScroll(container) {
    const isRoot = container === document.scrollingElement;
    (isRoot ? document : container).dispatchEvent(new Event("scroll", { bubbles: isRoot }));
  }

  // The browser reports only the last position, and none if the content fits the tall window.
  function scrollToEnd(container) {
    const end = container.scrollHeight - container.clientHeight;
    const step = Math.max(container.clientHeight, end / MAX_STEPS);
    const isRoot = container === document.scrollingElement;
    const height = (isRoot ? document.body : container).scrollHeight;
    if (end <= 0 && height > MIN_WINDOW_HEIGHT) dispatchScroll(container);
    for (let top = container.scrollTop + step; top < end; top += step) {
      container.scrollTo({ top, behavior: "instant" });
      dispatchScroll(container);
    }
    container.scrollTo({ top: end, behavior: "instant" });
  }

  let linesBeforeScroll = new Set();
  let suspectedList = null;
  let virtualizedList = null;
  let original = null;

  function showsLines(lines, expectedLines) {
    return expectedLines.intersection(lines).size >= Math.max(1, expectedLines.size / 2);
  }

  // A virtualized list removes its first rows as it adds its last. Back at its top they return,
  // which tells it from a page that has merely changed.
  function detectVirtualizedList(lines, containers) {
    if (suspectedList && showsLines(lines, suspectedList.firstLines)) return suspectedList;
    const firstLines = linesBeforeScroll.difference(lines);
    const scrolled = containers.filter((container) => container.scrollTop);
    const lastLines = lines.difference(linesBeforeScroll);
    const isSuspected = firstLines.size >= MIN_REMOVED_LINES && scrolled.length;
    suspectedList = isSuspected ? { firstLines, lastLines, containers: scrolled } : null;
    linesBeforeScroll = isSuspected ? new Set() : lines;
    return null;
  }

  // The list renders all its rows in a container, and a window, that are tall enough.
  function expandContainers(containers, maxHeight) {
    const contentHeight = Math.max(...containers.map((container) => container.scrollHeight));
    const height = Math.min(Math.ceil(contentHeight * HEIGHT_MARGIN), maxHeight);
    for (const container of containers) {
      if (container !== document.scrollingElement) container.style.minHeight = `${height}px`;
    }
    return height;
  }

  // Returns the window height that a virtualized list needs, or 0 if none has rows missing.
  function scrollPage(maxHeight) {
    // biome-ignore lint/performance/useDomNodeTextContent: only innerText has a line for each row
    const lines = new Set(document.body?.innerText.split("\n"));
    const containers = findContainers();
    if (virtualizedList || containers.some((each) => each.scrollHeight > each.clientHeight)) {
      // Scroll and resize events arrive with a frame. Until then, this counts as background work.
      requestAnimationFrame(() => requestAnimationFrame(() => {}));
    }
    virtualizedList ??= detectVirtualizedList(lines, containers);
    if (virtualizedList) {
      virtualizedList.height ??= expandContainers(virtualizedList.containers, maxHeight);
      return showsLines(lines, virtualizedList.lastLines) ? 0 : virtualizedList.height;
    }
    if (suspectedList) {
      for (const container of suspectedList.containers) {
        container.scrollTo({ top: 0, behavior: "instant" });
        dispatchScroll(container); // the native event may arrive after the next call
      }
      triggerCount++;
      return 0;
    }
    if (!original?.article?.isConnected) {
      const article = document.querySelector("article:has(h1)");
      original = { article, url: location.href, title: document.title };
    }
    notifyObservers();
    containers.forEach(scrollToEnd);
    return 0;
  }

  // News sites append the next article, and give the page its URL and title.
  function restoreLocation() {
    if (!original?.article?.isConnected || location.href === original.url) return;
    if (document.querySelectorAll("article:has(h1)").length < 2) return;
    history.replaceState(history.state, "", original.url);
    document.title = original.title;
  }

  window.__searchrelayScrolling = {
    getTriggerCount: () => triggerCount,
    restoreLocation,
    scrollPage,
  };
})();
