"""A case's design as data. With a seed it gives the case. Attackers write genomes, and curricula breed them."""

from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from threats.errors import invalid
from threats.genomes.hunt import HuntGenome
from threats.genomes.soc import SocGenome
from threats.genomes.triage import TriageGenome

__all__ = ["Genome", "HuntGenome", "SocGenome", "TriageGenome", "parse_genome"]

# The tasks whose cases come from a genome.
EVOLVED, SELFPLAY_TRIAGE, SELFPLAY_HUNT = "evolved", "selfplay-triage", "selfplay-hunt"

Genome = HuntGenome | SocGenome | TriageGenome
_ANY: TypeAdapter[Genome] = TypeAdapter(Annotated[Genome, Field(discriminator="kind")])


def parse_genome(fields: object) -> Genome:
    try:
        return _ANY.validate_python(fields)
    except ValidationError as error:
        raise invalid(error, {}, ("genome",)) from None
