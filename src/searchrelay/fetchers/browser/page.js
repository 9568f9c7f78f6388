// Runs in every frame before the page's own scripts. `Tab` calls the exported functions.
(() => {
  const MAX_SHORT_DELAY_MS = 1000;
  const MAX_LONG_DELAY_MS = 10000;
  const MAX_SLOW_DELAY_MS = 60000;
  const MAX_STATUS_CHARS = 200;
  const NON_TEXT_ELEMENTS = "script, style, noscript, template";
  const BUSY_ELEMENTS = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow])';
  const LABEL_ELEMENTS = "a, code, nav, pre, th"; // here "Loading" is a topic, not a status
  const BOILERPLATE_ELEMENTS =
    ':is(nav, footer, [role="navigation"], [role="contentinfo"]):not(main *, :has(main, h1))';
  const MENU_ELEMENTS = "a[href], :has(a[href])"; // if hidden, these are collapsed
  const LOADING_TEXT =
    /^(?:loading|please wait|正在加载|加载中|載入中|请稍[候后等])(?:.{0,30}(?:\.\.\.|…))?$/i;

  const { getTriggerCount, restoreLocation, scrollPage } = window.__searchrelayScrolling;
  delete window.__searchrelayScrolling;

  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }
  // A navigation to mailto: or an application's scheme would start another program.
  let isNavigationBlocked = false;
  window.navigation?.addEventListener("navigate", (event) => {
    const isWebUrl = /^(?:https?|about|blob):/.test(event.destination.url);
    if (isNavigationBlocked || !isWebUrl) event.preventDefault();
  });

  // The text of a closed shadow root could not be read.
  const attachNativeShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attachNativeShadow.call(this, { ...options, mode: "open" });
  };

  // Short timers are awaited. Long and slow timers are run early, when nothing else is pending.
  const shortTimers = new Set();
  const longTimers = new Map();
  const slowTimers = new Map();
  const { setTimeout: setNativeTimeout, clearTimeout: clearNativeTimer } = window;

  function forgetTimer(id) {
    shortTimers.delete(id);
    longTimers.delete(id);
    slowTimers.delete(id);
  }

  for (const name of ["setTimeout", "setInterval"]) {
    const setTimer = window[name];
    const isRepeating = name === "setInterval";
    window[name] = (callback, delay, ...args) => {
      const id = setTimer(callback, delay, ...args);
      if (delay > MAX_SLOW_DELAY_MS) return id;
      if (delay > MAX_SHORT_DELAY_MS) {
        const dueAt = performance.now() + Number(delay);
        const timers = delay > MAX_LONG_DELAY_MS ? slowTimers : longTimers;
        timers.set(id, { callback, args, dueAt, isRepeating });
      } else {
        shortTimers.add(id);
      }
      if (!isRepeating) setNativeTimeout(forgetTimer, delay, id);
      return id;
    };
  }
  window.clearTimeout = window.clearInterval = (id) => {
    forgetTimer(id);
    clearNativeTimer(id);
  };

  let frameCallbackCount = 0;
  const requestNativeFrame = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => {
    frameCallbackCount++;
    requestNativeFrame(() => frameCallbackCount--);
    return requestNativeFrame(callback);
  };

  function sortTimers(timers) {
    return [...timers].sort(([, a], [, b]) => a.dueAt - b.dueAt);
  }

  function runTimer([id, timer]) {
    forgetTimer(id);
    if (!timer.isRepeating) clearNativeTimer(id);
    window.setTimeout(timer.callback, 0, ...timer.args);
  }

  // One timer per call, because its callback may start a request or clear the other timers.
  function runNextLongTimer() {
    runTimer(sortTimers(longTimers)[0]);
  }

  // All in one call, because most pages have some, and few of them add content.
  function runSlowTimers(blocksNavigation) {
    isNavigationBlocked = blocksNavigation;
    const entries = sortTimers(slowTimers);
    const runRemaining = () => {
      const entry = entries.find(([id]) => slowTimers.has(id));
      if (!entry) return;
      runTimer(entry);
      window.setTimeout(runRemaining);
    };
    runRemaining();
  }

  // A channel is pending from its creation until its first event.
  let hasChannels = false;
  let failedChannelCount = 0;
  const pendingChannels = new Set();
  for (const name of ["WebSocket", "Worker", "SharedWorker"]) {
    if (!window[name]) continue;
    window[name] = new Proxy(window[name], {
      construct(...args) {
        const channel = Reflect.construct(...args);
        const removeChannel = () => pendingChannels.delete(channel);
        hasChannels = true;
        pendingChannels.add(channel);
        channel.addEventListener("error", () => removeChannel() && failedChannelCount++);
        for (const type of ["message", "close"]) {
          (channel.port ?? channel).addEventListener(type, removeChannel);
        }
        return channel;
      },
    });
  }

  function walkTree(root, visitNode) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      visitNode(walker.currentNode);
      if (walker.currentNode.shadowRoot) walkTree(walker.currentNode.shadowRoot, visitNode);
    }
  }

  function isVisible(element) {
    const options = { opacityProperty: true, visibilityProperty: true };
    return Boolean(element?.checkVisibility(options) && element.getBoundingClientRect().width);
  }

  function getState() {
    const startedAt = performance.now();
    let textHash = 0;
    let textChars = 0;
    let isBusy = [...document.querySelectorAll(BUSY_ELEMENTS)].some(isVisible);
    let scrollHandlerCount = [window, document].filter((target) => target.onscroll).length;
    walkTree(document.body ?? document, (node) => {
      if (node.onscroll) scrollHandlerCount++;
      const text = node.nodeType === Node.TEXT_NODE && node.data.trim();
      const parent = node.parentElement;
      if (!text || parent?.matches(NON_TEXT_ELEMENTS)) return;
      textChars += text.length;
      isBusy ||= LOADING_TEXT.test(text) && isVisible(parent) && !parent.closest(LABEL_ELEMENTS);
      for (let index = 0; index < text.length; index++) {
        textHash = (Math.imul(textHash, 31) + text.charCodeAt(index)) | 0;
      }
    });
    return {
      is_loaded: document.readyState === "complete",
      text_hash: textHash,
      text_chars: textChars,
      is_busy: isBusy,
      has_background_work: hasChannels || shortTimers.size > 0 || frameCallbackCount > 0,
      has_long_timer: longTimers.size > 0,
      has_slow_timer: slowTimers.size > 0,
      scroll_trigger_count: getTriggerCount() + scrollHandlerCount,
      has_pending_channel: pendingChannels.size > 0,
      failed_channel_count: failedChannelCount,
      poll_seconds: (performance.now() - startedAt) / 1000,
    };
  }

  // The extraction cannot apply style sheets. Longer hidden text is collapsed content.
  function isHiddenStatus(element) {
    return (
      element instanceof HTMLElement &&
      getComputedStyle(element).display === "none" &&
      !element.matches(`${NON_TEXT_ELEMENTS}, [role="tabpanel"], pre, :has(pre, math)`) &&
      element.textContent.length <= MAX_STATUS_CHARS
    );
  }

  // The page may run on after a snapshot, so each change is undone.
  function takeSnapshot(maxChars, full) {
    const undoSteps = [];
    const removeElement = (element) => {
      const marker = new Text();
      element.replaceWith(marker);
      undoSteps.push(() => marker.replaceWith(element));
    };
    restoreLocation();
    const hasArticle = Boolean(document.querySelector("article"));
    const boilerplate = full || hasArticle ? [] : document.querySelectorAll(BOILERPLATE_ELEMENTS);
    for (const element of boilerplate) removeElement(element);
    const shadowRoots = [];
    const hiddenElements = [];
    walkTree(document.body ?? document, (node) => {
      if (node.shadowRoot) shadowRoots.push(node.shadowRoot);
      if (isHiddenStatus(node) && !(full && node.matches(MENU_ELEMENTS))) hiddenElements.push(node);
    });
    for (const element of hiddenElements) {
      const { hidden } = element;
      element.hidden = true;
      undoSteps.push(() => Object.assign(element, { hidden }));
      if (LOADING_TEXT.test(element.textContent.trim())) removeElement(element);
    }
    for (const element of document.querySelectorAll("noscript")) removeElement(element);
    const root = document.documentElement;
    const html = `<!doctype html>${root.cloneNode().outerHTML.replace(/<\/html>$/, "")}`;
    const text = html + root.getHTML({ shadowRoots });
    for (const undo of undoSteps.reverse()) undo();
    return {
      url: location.href,
      html: text.length > maxChars ? null : text.toWellFormed(),
      has_article: hasArticle,
      has_omissions: boilerplate.length > 0,
    };
  }

  const value = { getState, runNextLongTimer, runSlowTimers, scrollPage, takeSnapshot };
  Object.defineProperty(window, "__searchrelay", { value });
})();
