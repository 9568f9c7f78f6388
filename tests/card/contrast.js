// Evaluated in the page: lists the card's texts whose WCAG contrast ratio is under 4.5:1.
(card) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const compositeLuminance = (colors) => {
    for (const color of ["white", ...colors]) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((channel) => channel / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const listBackgrounds = (element) =>
    element
      ? [...listBackgrounds(element.parentElement), getComputedStyle(element).backgroundColor]
      : [];
  // WCAG exempts disabled controls.
  return [...card.querySelectorAll(":not([aria-disabled=true], option)")].flatMap((element) => {
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE);
    if (!hasText && !element.placeholder) return [];
    const { color } = getComputedStyle(element, element.placeholder ? "::placeholder" : null);
    const backgrounds = listBackgrounds(element);
    const levels = [backgrounds, [...backgrounds, color]].map(compositeLuminance);
    const ratio = (Math.max(...levels) + 0.05) / (Math.min(...levels) + 0.05);
    return ratio < 4.5 ? [`${ratio.toFixed(1)} ${element.placeholder || element.textContent}`] : [];
  });
}
