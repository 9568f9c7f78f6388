"""The registry of engines. Each vendor has one file in `vendors/`; the rest is what they share."""

from collections.abc import Mapping

from searchrelay.engines.base import Engine, EngineMetadata, Hits
from searchrelay.engines.requests import apply_base_url
from searchrelay.engines.vendors import (
    anysearch,
    baidu,
    bocha,
    brave,
    deepseek,
    exa,
    firecrawl,
    jina,
    keenable,
    linkup,
    parallel,
    searxng,
    serpapi,
    serper,
    tavily,
    tinyfish,
    volcengine,
    youcom,
)
from searchrelay.engines.vendors.anysearch import AnySearch

__all__ = ["ENGINES", "AnySearch", "Engine", "EngineMetadata", "Hits", "apply_base_url"]

# In the default order.
ENGINES: Mapping[str, Engine] = {
    engine.metadata.id: engine
    for engine in (
        tinyfish.TinyFish(),
        anysearch.AnySearch(),
        exa.Exa(),
        tavily.Tavily(),
        firecrawl.Firecrawl(),
        brave.Brave(),
        serpapi.SerpApi(),
        jina.Jina(),
        searxng.SearXNG(),
        keenable.Keenable(),
        parallel.Parallel(),
        linkup.Linkup(),
        youcom.YouCom(),
        serper.Serper(),
        bocha.Bocha(),
        baidu.Baidu(),
        volcengine.Volcengine(),
        deepseek.DeepSeek(),
    )
}
