"""Production builds of real single-page apps, from pinned npm packages."""

import json
import mimetypes
import subprocess
import zlib

from tests.dsh.tools import NODE, build_once, install_npm_package
from tests.fetchers.browser.helpers import PARAGRAPH

_PACKAGES = {
    "react-dom": "19.3.1",
    "vue-router": "5.7.7",
    "docsify": "5.1.0",
    "swagger-ui-dist": "5.36.0",
    "esbuild": "0.28.2",
}
_SOURCES = {
    "react.jsx": """
        import { useEffect, useState } from "react";
        import { createRoot } from "react-dom/client";
        function App() {
          const [port, setPort] = useState();
          useEffect(() => { fetch("/port.json").then((r) => r.json()).then(setPort) }, []);
          if (!port) return <p>Loading...</p>;
          return <main><h1>{port.name}</h1><p>{port.text}</p><p>Depth: {port.depth} m</p></main>;
        }
        createRoot(document.getElementById("root")).render(<App />);
    """,
    "vue.js": """
        import { createApp, h } from "vue";
        import { createRouter, createWebHashHistory, RouterView } from "vue-router";
        async function loadPortPage() {
          const port = await (await fetch("/port.json")).json();
          const nodes = [h("h1", port.name), h("p", port.text), h("p", `Depth: ${port.depth} m`)];
          return { render: () => h("main", nodes) };
        }
        const routes = [
          { path: "/", component: { render: () => h("p", "Select a port.") } },
          { path: "/port", component: loadPortPage },
        ];
        const router = createRouter({ history: createWebHashHistory(), routes });
        createApp({ render: () => h(RouterView) }).use(router).mount("#app");
    """,
}
_HEAD = '<!doctype html><meta charset="utf-8"><title>Ports</title>'
_OPENAPI = {
    "openapi": "3.0.3",
    "info": {"title": "Ports API", "version": "1.0", "description": PARAGRAPH},
    "paths": {
        "/ports/{id}": {"get": {"summary": "Depth: 14 m", "responses": {"200": {}}}},
    },
}
_FILES = {
    "/port.json": json.dumps({"name": "Ningbo", "text": PARAGRAPH, "depth": 14}),
    "/openapi.json": json.dumps(_OPENAPI),
    "/docsify/port.md": f"# Ningbo\n\n{PARAGRAPH}\n\nDepth: 14 m\n",
    "/react/": f'{_HEAD}<div id="root"></div><script type="module" src="/react.js"></script>',
    "/vue/": f'{_HEAD}<div id="app"></div><script type="module" src="/vue.js"></script>',
    "/docsify/": f"""{_HEAD}<div id="app"></div><script>window.$docsify = {{name: "Ports"}}</script>
        <script src="/docsify.min.js"></script>""",
    "/swagger/": f"""{_HEAD}<link rel="stylesheet" href="/swagger-ui.css">
        <div id="swagger-ui"></div><script src="/swagger-ui-bundle.js"></script>
        <script>SwaggerUIBundle({{url: "/openapi.json", dom_id: "#swagger-ui"}})</script>""",
}
# Each of these pages shows "Depth: 14 m".
APP_PATHS = {
    "React": "/react/",
    "Vue": "/vue/#/port",
    "docsify": "/docsify/#/port",
    "Swagger UI": "/swagger/",
}


def publish_apps(site):
    modules = {
        name: install_npm_package(f"{name}@{version}").parent for name, version in _PACKAGES.items()
    }

    def bundle_sources(directory):
        for name, source in _SOURCES.items():
            (directory / name).write_text(source)
        options = {
            "entryPoints": list(_SOURCES),
            "nodePaths": [str(path) for path in modules.values()],
            "outdir": "dist",
            "jsx": "automatic",
            "bundle": True,
            "minify": True,
        }
        esbuild = json.dumps(str(modules["esbuild"] / "esbuild"))
        script = f"require({esbuild}).buildSync({json.dumps(options)})"
        subprocess.run([NODE, "-e", script], cwd=directory, check=True)

    digest = zlib.crc32(repr((_PACKAGES, _SOURCES)).encode())
    paths = [
        *(build_once(f"browser-apps-{digest:x}", bundle_sources) / "dist").iterdir(),
        modules["docsify"] / "docsify/dist/docsify.min.js",
        modules["swagger-ui-dist"] / "swagger-ui-dist/swagger-ui-bundle.js",
        modules["swagger-ui-dist"] / "swagger-ui-dist/swagger-ui.css",
    ]
    for target, body in (_FILES | {f"/{path.name}": path.read_bytes() for path in paths}).items():
        site.add_resource(target, body, 200, mimetypes.guess_file_type(target)[0] or "text/html")
