// The card's state, synchronized with the Python process.

import { createContext, useContext, useEffect, useId, useMemo, useState } from "react";
import { sendMessage, sendSlowMessage } from "./rpc.js";

const POLL_INTERVAL_MS = 30_000;
const INSTALL_POLL_INTERVAL_MS = 1000;
const IDLE_TASK = { isBusy: false, error: null };

export const CardContext = createContext(null);

/** The translator `t`, `announce`, and everything that `useStore` returns. */
export const useCard = () => useContext(CardContext);

export function useStore() {
  const [state, setState] = useState({ view: null, host: null, loadError: null });
  const [retained, setRetained] = useState({});
  const actions = useMemo(() => createActions(setState), []);
  const isInstalling = state.loadError?.kind === "installing";
  useEffect(() => {
    actions.reloadView();
  }, [actions]);
  useEffect(() => {
    const reloadIfVisible = () => document.hidden || actions.reloadView();
    const interval = isInstalling ? INSTALL_POLL_INTERVAL_MS : POLL_INTERVAL_MS;
    const timer = setInterval(reloadIfVisible, interval);
    window.addEventListener("focus", reloadIfVisible);
    return () => {
      clearInterval(timer);
      window.removeEventListener("focus", reloadIfVisible);
    };
  }, [actions, isInstalling]);
  return { ...state, ...actions, retained, setRetained };
}

function createActions(setState) {
  const updateState = (changes) => setState((state) => ({ ...state, ...changes }));
  let lastCall = Promise.resolve();

  /** Messages are serialized, and only the last view is shown, so none reverts a later change. */
  async function enqueueMessage(message) {
    const call = lastCall.then(() => sendMessage(message));
    lastCall = call;
    const response = await call;
    if (response.result && call === lastCall) {
      updateState({ view: response.result.view, host: response.host, loadError: null });
    }
    return response;
  }

  async function reloadView(action = "view") {
    const { error, host } = await enqueueMessage({ action });
    if (error) updateState({ loadError: error, host });
  }

  /** Rejects with Python's `{kind, message, data}`, as `callVendor` does. */
  async function applyChange(message) {
    const { result, error } = await enqueueMessage(message);
    // The field shows its pending value until a view that includes this change is shown.
    await (error ? reloadView() : lastCall);
    if (error) throw error;
    return result;
  }

  /** Bypasses the queue, so that a slow vendor does not block later changes. */
  async function callVendor(message) {
    const { result, error } = await sendSlowMessage(message);
    await reloadView();
    if (error) throw error;
    return result;
  }

  /** An optimistic update: shows `engines` in their new order while the change is pending. */
  function previewOrder(engines) {
    setState((state) => ({ ...state, view: { ...state.view, engines } }));
  }

  return { reloadView, applyChange, callVendor, previewOrder };
}

/** Like `useState`, but stored in the card under `key`, so that it outlives a closed row. */
export function useRetainedState(key, initialValue) {
  const { retained, setRetained } = useCard();
  const setValue = (update) =>
    setRetained((values) => ({
      ...values,
      [key]: typeof update === "function" ? update(values[key] ?? initialValue) : update,
    }));
  return [retained[key] ?? initialValue, setValue];
}

/** The progress and error of an async job. With a `key`, they outlive the component. */
export function useTask(key) {
  const id = useId();
  const [state, setState] = useRetainedState(key ?? id, IDLE_TASK);
  async function runJob(job) {
    setState({ isBusy: true, error: null });
    try {
      await job();
      setState(IDLE_TASK);
    } catch (error) {
      setState({ isBusy: false, error });
    }
  }
  return { ...state, runJob };
}
