// Registers the plugin's parts with dsh's services.

import { registerCardRoute } from "./card-route.js";
import { Child } from "./child.js";
import { createLauncher } from "./launch.js";
import { appendLogLine } from "./log.js";
import { registerPrompt } from "./prompt.js";
import { registerProviders } from "./providers.js";
import { listTools, registerTools } from "./tools.js";
import { UserVariables } from "./variables.js";

export async function mountPlugin(ctx) {
  const variables = new UserVariables(ctx.get("launchEnvironment"));
  const launcher = createLauncher(variables);
  const writeLog = (line) => appendLogLine(launcher.peekLaunch()?.log, line);
  const child = new Child(launcher, variables, writeLog);
  ctx.effect(() => () => child.close());

  // A profile may lack any service, and an error in one part must not affect the others.
  const injectService = (service, register) =>
    ctx.inject([service], (scope) => {
      // Not returned: dsh's start would wait for it, and registerTools waits for dsh's start.
      (async () => register(scope))().catch((error) =>
        writeLog(`could not use dsh's ${service}: ${error}`),
      );
    });

  let tools = [];
  injectService("web", (scope) => registerProviders(scope.web, child));
  injectService("connection", (scope) => registerCardRoute(scope, child, launcher));
  injectService("systemPrompt", (scope) => registerPrompt(scope, () => tools.length > 0));

  const isInstalled = launcher.peekLaunch();
  // This also starts the build of a missing environment, for which dsh's start does not wait.
  const toolsLoaded = launcher
    .getLaunch()
    .then(async (launch) => {
      tools = await listTools(launch, child);
      if (tools.length > 0) injectService("tools", (scope) => registerTools(scope, tools, child));
    })
    .catch((error) => writeLog(`the AnySearch tools are not registered: ${error.message}`));
  if (isInstalled) await toolsLoaded;
}
