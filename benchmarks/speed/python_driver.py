"""Makes a library call for each JSON line, in a peer's or searchrelay's interpreter."""

import asyncio
import json
import sys


def make_litellm_calls(base_url):
    import litellm

    def build_tool(name, engine, path):
        params = {"search_provider": engine, "api_key": "fake", "api_base": f"{base_url}/{path}"}
        return {"search_tool_name": name, "litellm_params": params}

    router = litellm.Router(
        search_tools=[
            build_tool("first", "firecrawl", "firecrawl/v2"),
            build_tool("second", "linkup", "linkup/v1"),
        ],
        fallbacks=[{"first": ["second"]}],
    )

    async def search(query, count):
        response = await router.asearch(query=query, search_tool_name="first", max_results=count)
        return response.results[-1].url

    return {"search": search}


def make_searchrelay_calls():
    import searchrelay

    relay = searchrelay.Relay()

    async def search(**arguments):
        return (await relay.search(**arguments)).sources[-1].url

    async def fetch(**arguments):
        return len((await relay.fetch(**arguments)).content)

    async def map_site(**arguments):
        return (await relay.map_site(**arguments)).total

    return {"search": search, "fetch": fetch, "map": map_site}


async def main():
    calls = make_litellm_calls(sys.argv[1]) if sys.argv[1:] else make_searchrelay_calls()
    for line in sys.stdin:
        message = json.loads(line)
        result = await calls[message["method"]](**message["params"])
        print(json.dumps({"id": message["id"], "result": result}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
