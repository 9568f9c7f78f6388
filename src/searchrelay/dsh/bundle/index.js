// A throw at import or in `apply` stops dsh 0.1 from starting. So this file imports nothing
// statically, requires no service, and catches everything.

export const name = "searchrelay";

export async function apply(ctx) {
  try {
    const { mountPlugin } = await import("./host/mount.js");
    await mountPlugin(ctx);
  } catch (error) {
    console.error(`searchrelay did not load (${error}). Install the plugin again.`);
  }
}
