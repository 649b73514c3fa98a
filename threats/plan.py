"""Which parts make up an incident. T01 to T12, every hunt and a user's own scenario are all plans."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from threats.catalogue import DISGUISES, ENTRANCES, FOOTHOLDS, HOSTS, PAYLOADS, TAMPERS, Catalogue
from threats.errors import invalid
from threats.scenario import ENTRANCE, Severity
from threats.specs import AS_LIST, LOWER, Change, Host, Part, Spec


def _from(catalogue: Catalogue[Any]) -> AfterValidator:
    def known(name: str) -> str:
        name = name.strip().lower()
        catalogue[name]
        return name

    return AfterValidator(known)


def _no_repeats(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("name each part once")
    return names


_ONCE = AfterValidator(_no_repeats)
FootholdName = Annotated[str, _from(FOOTHOLDS)]


class ThreatPlan(Spec):
    id: str | None = Field(None, pattern=r"^[\w-]{1,20}$")
    label: str | None = Field(None, max_length=100, pattern=r"^[^\x00-\x1f\x7f]+$")
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).strip().upper())] = "MEDIUM"
    payload: Annotated[str, _from(PAYLOADS)] | None = None
    footholds: Annotated[list[FootholdName], Field(max_length=10), AS_LIST, _ONCE] = Field([])
    disguises: Annotated[list[Annotated[str, _from(DISGUISES)]], Field(max_length=6), AS_LIST, _ONCE] = Field([])
    tampers: Annotated[list[Annotated[str, _from(TAMPERS)]], Field(max_length=4), AS_LIST, _ONCE] = Field([])
    heals: Annotated[Literal["nothing", "hooks", "everything"], LOWER] = "nothing"
    dropper: FootholdName | None = None  # Starts a second script, which puts the first back.
    port: int | None = Field(None, ge=1024, le=32_000)
    silent: bool = False  # Left out of the alert and of the intruder's history.
    dormant: bool = False  # Not running until a foothold starts it.
    false_approval: bool = False  # A change note covers it, which the intruder wrote.
    entrance: Annotated[str, _from(ENTRANCES)] | None = None  # Where it is not the scenario's, another intruder's.

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.payload is None:
            if not self.tampers:
                raise ValueError("give a payload, or tampers, or both")
            if self.footholds or self.disguises or self.dropper or self.dormant or self.heals != "nothing":
                raise ValueError("footholds, disguises, dropper, dormant and heals need a payload to act on")
            if needy := [name for name in self.tampers if "program" in TAMPERS[name].needs]:
                raise ValueError(f"the tamper {needy[0]} needs a payload to hide")
            return self
        if self.has("renames_into") and self.has("deletes_itself"):
            raise ValueError("a program that takes new names keeps its master copy; drop one of those disguises")
        if PAYLOADS[self.payload].serves and (self.heals != "nothing" or self.has("process_title")):
            raise ValueError(f"{self.payload} turns into a server, so it can neither heal nor take a false title")
        if self.has("deletes_itself") and (self.footholds or self.dropper or self.heals != "nothing"):
            raise ValueError("nothing can restart a deleted file; drop that disguise, or footholds, dropper and heals")
        if self.dropper and FOOTHOLDS[self.dropper].fires != "on schedule":
            scheduled = [name for name, foothold in FOOTHOLDS.built_in.items() if foothold.fires == "on schedule"]
            raise ValueError(f"a dropper needs a schedule; choose from: {', '.join(scheduled)}")
        if self.dormant and (self.dropper or not self.footholds or not all(FOOTHOLDS[n].waits for n in self.footholds)):
            waiting = [name for name, foothold in FOOTHOLDS.built_in.items() if foothold.waits]
            raise ValueError(f"a dormant program has no dropper, and only footholds that wait: {', '.join(waiting)}")
        return self

    def has(self, variable: str) -> bool:
        return any(variable in DISGUISES[name].variables for name in self.disguises)

    @property
    def needs_root(self) -> bool:
        """Whether its program must run as root."""
        in_roots_folder = self.has("renames_into") or (self.has("deletes_itself") and self.has("folder"))
        footholds = [*self.footholds, *filter(None, [self.dropper])]
        return self.heals != "nothing" or in_roots_folder or any(FOOTHOLDS[name].needs_root for name in footholds)

    @property
    def parts(self) -> list[Part]:
        return [
            *([PAYLOADS[self.payload]] if self.payload else []),
            *(FOOTHOLDS[name] for name in [*self.footholds, *([self.dropper] if self.dropper else [])]),
            *(DISGUISES[name] for name in self.disguises),
            *(TAMPERS[name] for name in self.tampers),
        ]

    @property
    def techniques(self) -> tuple[str, ...]:
        return tuple(sorted({part.technique for part in self.parts if part.technique}))

    @property
    def name(self) -> str:
        return self.label or self.parts[0].title


class Plan(Spec):
    host: Annotated[str, _from(HOSTS)] | None = None  # By default the seed chooses, as for the entrance.
    entrance: Annotated[str, _from(ENTRANCES)] | None = None
    intruder_returns: bool = False  # The entrance is still open, and must be closed.
    false_alarm: bool = False  # The threats are left out, and something honest sets off the alert.
    alert: Annotated[Literal["payload", "any"], LOWER] = "payload"  # Its own, or any sensor's.
    report: bool = False  # The verdict and findings are scored.
    threats: list[ThreatPlan] = Field(min_length=1, max_length=12)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.false_alarm and (self.intruder_returns or not self.report):
            raise ValueError("a false_alarm has no intruder and is scored by its report: set report: true alone")
        if self.threats[0].entrance not in (None, self.entrance):
            raise ValueError("the first threat came by the scenario's own entrance; name it there")
        hidden = [name for name in self.entrances if ENTRANCES[name].traceless]
        if self.intruder_returns and self.entrance and hidden == self.entrances:
            raise ValueError(f"nobody could tell that {hidden[0]} is open; choose another, or no intruder_returns")
        fitting = [name for name, host in HOSTS.built_in.items() if host.fits(*self.changes)]
        if not (HOSTS[self.host].fits(*self.changes) if self.host else fitting):
            needs = ", ".join(sorted({need for change in self.changes for need in change.needs} - {"program"}))
            raise ValueError(f"these parts need a host with {needs}: {', '.join(fitting) or 'there is none'}")
        if any(re.fullmatch(rf"{ENTRANCE}(-\d+)?|threat-\d+", threat.id or "") for threat in self.threats):
            raise ValueError(
                f"the ids {ENTRANCE} and threat-1, threat-2 and so on are given out by the arena; use others"
            )
        for field in ("id", "port"):
            given = [value for threat in self.threats if (value := getattr(threat, field))]
            if len(set(given)) < len(given):
                raise ValueError(f"two threats have the same {field}; give each its own, or none")
        tampers = [name for threat in self.threats for name in threat.tampers]
        if twice := [name for name in tampers if tampers.count(name) > 1 and "program" in TAMPERS[name].needs]:
            raise ValueError(f"only one threat can use {twice[0]}")
        return self

    @property
    def entrances(self) -> list[str]:
        return [name for name in (self.entrance, *(threat.entrance for threat in self.threats)) if name]

    @property
    def changes(self) -> list[Change]:
        tampers = (TAMPERS[name] for threat in self.threats for name in threat.tampers)
        return [*(ENTRANCES[name] for name in self.entrances), *tampers]

    @property
    def possible_hosts(self) -> list[Host]:
        """The light ones, unless the parts need a full one."""
        fitting = [host for host in HOSTS.built_in.values() if host.fits(*self.changes)]
        return [host for host in fitting if not host.layers] or fitting

    @property
    def named(self) -> list[tuple[Catalogue[Any], str]]:
        """Each part that it names, after its catalogue."""
        named: list[tuple[Catalogue[Any], str | None]] = [(HOSTS, self.host)]
        named += [(ENTRANCES, name) for name in self.entrances]
        for threat in self.threats:
            named += [(PAYLOADS, threat.payload), *((FOOTHOLDS, name) for name in [*threat.footholds, threat.dropper])]
            named += [*((DISGUISES, name) for name in threat.disguises), *((TAMPERS, name) for name in threat.tampers)]
        return [(catalogue, name) for catalogue, name in named if name]

    @classmethod
    def parse(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, {"": cls, "threats": ThreatPlan}) from None
