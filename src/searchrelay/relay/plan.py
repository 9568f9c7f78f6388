"""Builds the ordered routes of a call from the settings and keys."""

from hashlib import sha256

from searchrelay.common.urls import parse_url
from searchrelay.engines import ENGINES, Engine
from searchrelay.routing import Route
from searchrelay.settings import Instance, LoadedConfig
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Query
from searchrelay.types.quota import Cap, Operation, Rate, Window

_DECISIVE_FILTERS = frozenset({"freshness", "sites", "exclude_sites"})
_OPERATIONS: tuple[Operation, ...] = ("search", "fetch")


class Plan:
    """Computed once for each version of the settings and keys."""

    def __init__(self, loaded_config: LoadedConfig) -> None:
        self.loaded_config = loaded_config
        self.config = loaded_config.config
        self.instances = {instance.id: instance for instance in loaded_config.instances}
        self._any_in_use = any(instance.in_use for instance in loaded_config.instances)
        self.routes = {operation: self._build_routes(operation) for operation in _OPERATIONS}
        self._hints = {operation: self._build_hint(operation) for operation in _OPERATIONS}

    def get_named_route(self, engine: str, operation: Operation = "search") -> Route:
        """The route of an engine that the caller named."""
        instance = self.loaded_config.get_instance(engine)
        name, metadata = instance.id, instance.engine.metadata
        if operation not in metadata.operations:
            capable = [
                id_
                for id_, other in self.instances.items()
                if operation in other.engine.metadata.operations
            ]
            hint = f"Use one of: {', '.join(capable)}."
            raise RelayError("invalid", f"Engine {name} cannot {operation}.", hint=hint)
        if operation == "fetch" and not self.config.fetch.engines:
            raise RelayError(
                "disabled",
                f"Engine {name} cannot be used while fetch.engines is false.",
                hint="Run `searchrelay config set fetch.engines true`.",
            )
        if instance.in_use or self._allows_keyless(instance, operation):
            return self.build_route(instance, operation, keyless=not instance.in_use)
        if instance.settings.enabled is False or instance.keys:
            problem, command = "is disabled", f"config set engines.{name}.enabled true"
        elif metadata.takes_key:
            problem, command = "has no key", f"keys add {name}"
        else:
            problem, command = "has no base_url", f"config set engines.{name}.base_url URL"
        raise RelayError("settings", f"{name} {problem}.", hint=f"Run `searchrelay {command}`.")

    def order_for_query(self, routes: list[Route], query: Query) -> list[Route]:
        """Skip engines that would truncate the query, and prefer those that support its filters."""
        if not routes:
            raise RelayError("settings", "No engine can search.", hint=self.get_hint("search"))
        fitting = [
            route for route in routes if self.get_engine(route).truncate_query(query) is query
        ] or routes
        if not (query.freshness or query.sites or query.exclude_sites):
            return fitting

        def get_rank(route: Route) -> tuple[bool, int]:
            ignored = self.get_engine(route).get_ignored_filters(query, keyless=route.keyless)
            ordered = route.engine in self.config.order and not route.keyless
            return route.reserve and not ordered, len(_DECISIVE_FILTERS.intersection(ignored))

        return sorted(fitting, key=get_rank)

    def get_engine(self, route: Route) -> Engine:
        return self.instances[route.engine].engine

    def get_fingerprint(self, routes: list[Route]) -> list[object]:
        """The properties of `routes` that can change a result, for cache keys."""
        return [
            (route.engine, route.keyless, instance.settings.type, instance.settings.base_url)
            for route in routes
            for instance in (self.instances[route.engine],)
        ]

    def get_hint(self, operation: Operation) -> str:
        """How to enable more routes for `operation`, or "" if there are none."""
        return self._hints[operation]

    def _build_hint(self, operation: Operation) -> str:
        if operation == "fetch" and not self.config.fetch.engines:
            return "No engine is used for pages while fetch.engines = false."
        hints = []
        if not self.routes[operation]:
            capable = [
                id_
                for id_, engine in ENGINES.items()
                if operation in engine.metadata.operations and not engine.metadata.paid
            ]
            hints.append(
                f"Add a key with `searchrelay keys add ENGINE` for an engine that can {operation}: "
                f"{', '.join(capable)}."
            )
        routed = {route.engine for route in self.routes[operation]}
        if any(
            i.id not in routed and _has_keyless(i, operation) for i in self.loaded_config.instances
        ):
            hints.append(
                'To fall back on keyless routes, set keyless = "last": '
                "`searchrelay config set routing.keyless last`."
            )
        return " ".join(hints)

    def build_route(
        self, instance: Instance, operation: Operation, *, keyless: bool = False
    ) -> Route:
        """`keyless` ignores the keys of an instance that is not enabled."""
        metadata, settings = instance.engine.metadata, instance.settings
        keys = () if keyless else instance.keys
        keyless = not keys
        free_caps = () if keyless else metadata.free_caps
        rates = metadata.keyless_rates if keyless else metadata.rates
        rotate_on = settings.rotate_on
        return Route(
            engine=instance.id,
            operation=operation,
            # A keyless route's state is reset when its base_url changes.
            keys=tuple(key.digest for key in keys) or (_get_keyless_digest(settings.base_url),),
            keyless=keyless,
            rotate_on=self.config.routing.rotate_on if rotate_on is None else rotate_on,
            reset=metadata.reset,
            utc_offset=metadata.utc_offset,
            caps=_build_caps(instance, free_caps),
            # With no free tier confirmed, even the first call may cost money.
            free_caps=(Cap(0, "day"),) if metadata.may_bill and not keyless else free_caps,
            call_cost=metadata.call_costs.get(operation, 0),
            contract_rates=() if _has_custom_host(instance) else rates.get(operation, ()),
            user_rate=Rate(settings.per_minute, 60) if settings.per_minute else None,
            reserve=metadata.paid or (self._any_in_use and not instance.in_use),
        )

    def _build_routes(self, operation: Operation) -> list[Route]:
        if operation == "fetch" and not self.config.fetch.engines:
            return []
        instances = self.loaded_config.instances
        selected = [i for i in instances if i.in_use and operation in i.engine.metadata.operations]
        if self.config.routing.keyless == "last" or not self._any_in_use:
            selected += [
                i for i in instances if not i.in_use and self._allows_keyless(i, operation)
            ]
        return [self.build_route(i, operation, keyless=not i.in_use) for i in selected]

    def _allows_keyless(self, instance: Instance, operation: Operation) -> bool:
        return self.config.routing.keyless != "never" and _has_keyless(instance, operation)


def _has_keyless(instance: Instance, operation: Operation) -> bool:
    metadata = instance.engine.metadata
    return (
        metadata.takes_key
        and operation in metadata.keyless
        and not instance.in_use
        and instance.settings.enabled is not False
    )


def _build_caps(instance: Instance, free_caps: tuple[Cap, ...]) -> tuple[Cap, ...]:
    """A user's limit above the free tier's replaces it for the same period."""
    settings, caps = instance.settings, list(free_caps)
    if settings.daily_limit is not None:
        daily = [cap for cap in caps if cap.window == "day"]
        # Lowering the limit on searches must not lift a smaller free cap on fetches.
        exceeds_free_caps = all(settings.daily_limit > cap.calls for cap in daily)
        caps = [
            Cap(settings.daily_limit, "day"),
            *(c for c in caps if not (exceeds_free_caps and c in daily)),
        ]
    if settings.monthly_limit is not None:
        month: Window = "rolling" if instance.engine.metadata.reset == "unknown" else "month"
        caps = [cap for cap in caps if cap.window == "day"] + [Cap(settings.monthly_limit, month)]
    return tuple(caps)


def _has_custom_host(instance: Instance) -> bool:
    base_url = instance.settings.base_url
    return base_url is not None and parse_url(base_url).host not in instance.engine.metadata.hosts


def _get_keyless_digest(base_url: str | None) -> str:
    return "keyless-" + sha256((base_url or "").encode()).hexdigest()[:8]
