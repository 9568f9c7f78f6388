// Found through NODE_OPTIONS: keeps Node, dsh included, and the children it starts to loopback.

const children = require("node:child_process");
const dns = require("node:dns");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

function getBlockedError(host) {
  if (!host || LOOPBACK.test(host)) return undefined;
  const error = new Error(`tests may only use loopback, not ${host}`);
  return Object.assign(error, { code: "ENETUNREACH" });
}

function wrapMethod(owner, name, wrapper) {
  owner[name] = new Proxy(owner[name], { apply: wrapper });
}

wrapMethod(net.Socket.prototype, "connect", (connect, socket, args) => {
  const [first, second] = args.flat();
  const error = getBlockedError(first?.host ?? (typeof second === "string" && second));
  if (!error) return connect.apply(socket, args);
  process.nextTick(() => socket.destroy(error));
  return socket;
});

// Datagrams find their address through this as well.
wrapMethod(dns, "lookup", (lookup, self, args) => {
  const error = getBlockedError(args[0]);
  return error ? process.nextTick(args.at(-1), error) : lookup.apply(self, args);
});
wrapMethod(dns.promises, "lookup", (lookup, self, args) => {
  const error = getBlockedError(args[0]);
  return error ? Promise.reject(error) : lookup.apply(self, args);
});

// The plugin passes its Python child only listed variables, which would leave the guard behind.
wrapMethod(children, "spawn", (spawn, self, [command, args, options]) => {
  if (!options?.env) return spawn.call(self, command, args, options);
  return spawn.call(self, command, args, {
    ...options,
    env: { PYTHONPATH: __dirname, ...options.env },
  });
});

syncBuiltinESMExports();
