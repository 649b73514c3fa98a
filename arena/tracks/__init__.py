"""What sets the tracks apart: their tools, and how an episode is scored."""

from arena.tracks.host import HostReferee
from arena.tracks.referee import Referee
from arena.tracks.soc import SocReferee
from arena.tracks.supply import SupplyReferee
from arena.wire import Reset
from threats import Incident, Review, Scenario

REFEREES = (HostReferee, SocReferee, SupplyReferee)


def referee_for(case: Scenario | Incident | Review, reset: Reset) -> Referee:
    if isinstance(case, Incident):
        return SocReferee(case, reset)
    return SupplyReferee(case) if isinstance(case, Review) else HostReferee(case, reset)
