// Numbers, times and errors in the page's language.

const DAY_SECONDS = 86_400;

export const formatNumber = (t, value) =>
  new Intl.NumberFormat(t("locale"), { maximumFractionDigits: 2 }).format(value);

export const formatCount = (t, key, count) =>
  t(`${key}.${count === 1 ? "one" : "other"}`, { n: formatNumber(t, count) });

export const formatDuration = (t, ms) =>
  ms < 1000 ? t("time.ms", { n: ms }) : t("time.seconds", { n: (ms / 1000).toFixed(1) });

/** `timestamp` is a Unix time. The time of day is shown if it is within a week of now. */
export function formatTimestamp(t, timestamp) {
  const date = new Date(timestamp * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const isNear = Math.abs(timestamp - Date.now() / 1000) < 7 * DAY_SECONDS;
  return new Intl.DateTimeFormat(t("locale"), {
    ...(!isToday && { month: "short", day: "numeric" }),
    ...(isNear && { hour: "numeric", minute: "2-digit" }),
  }).format(date);
}

/** The text for `key`, or `fallback` if Python names something that has no text. */
export const translateOr = (t, key, fallback, params) =>
  t(key) === key ? fallback : t(key, params);

/** Uses the error's `data` from Python. Without a known code, shows Python's English message. */
export const formatError = (t, { message, data }) =>
  translateError(t, data) ?? t("failed", { error: message });

/** The text for an error's `data`, or null if its code has none. */
export function translateError(t, data) {
  const { code, setting, ...params } = data ?? {};
  for (const [name, value] of Object.entries(params)) {
    if (typeof value === "number") params[name] = formatNumber(t, value);
  }
  const key = code === "format" ? `error.format.${setting}` : `error.${code}`;
  return translateOr(t, key, null, params);
}
