"""How each intruder first got in, and what the company had left lying about for them."""

from dataclasses import replace

from threats.catalogue import ENTRANCES
from threats.credentials import private_half
from threats.fleet.backdoors.making import Order
from threats.fleet.campaign import Campaign, Holdings, Intruder, Shell
from threats.fleet.history import REMEMBERED_S, PastHands, note_trip
from threats.fleet.hosts import Draft
from threats.fleet.model import Account, Backdoor, Company, Copy, Door, Secret
from threats.fleet.plan import TEMPERAMENTS, IntruderPlan
from threats.fleet.services import SITE, SOURCE, as_client
from threats.fleet.staff import VENDOR
from threats.host import home_of
from threats.machine import DAY, HOUR, MINUTE
from threats.past.guesses import wrong_password
from threats.planted import Planted, plant_change
from threats.site import pid_at

SPARE_ADDRESSES = 30


def draw_intruder(draft: Draft, plan: IntruderPlan, taken: set[str]) -> Intruder:
    """Before any host is built. `taken` are the people whom another intruder has robbed."""
    draw, count = draft.draw, len(draft.roles)
    victims = [person for person in draft.scope["people"][:-1] if person not in taken]
    desks = [Account(*each) for each in draft.owners.items()]
    entries = {
        "shop-upload": Account(draft.one("web"), "www-data"),
        "leaked-key": Account(draft.one("build"), "ci"),
        "breached-vendor": Account(draw.pick(draft.scope["vendor_hosts"] or [""]), VENDOR),
        "phished-workstation": draw.pick(
            [each for each in desks if each.user not in taken] or desks or [Account("", "")]
        ),
    }
    entry = entries.get(plan.entrance, Account(draft.one("jump"), draw.pick(victims)))
    addresses = tuple(draw.new_address() for _ in range(2 + SPARE_ADDRESSES))
    if plan.entrance == "stolen-key" and count > 3 and draw.chance(0.4):  # It works through the laptop itself.
        addresses = (draft.scope["homes"][entry.user], *addresses[1:])
    inside = draft.scope["vendor_address"] if plan.entrance == "breached-vendor" else ""
    # By then a responder can have read the runbook, looked at every host once, and cut the intruder off.
    wakes_at = count + draw.number(7, 10)
    return Intruder(
        plan, draw.token(12), addresses, entry, Holdings(), inside, wakes_at, wakes_at + count + draw.number(4, 12)
    )


def leave_secrets_about(draft: Draft, intruders: list[Intruder]) -> None:
    """Some by chance, and more until an intruder can get to the records, and to root on most hosts in its reach."""
    draw = draft.draw
    for _ in range(len(draft.sites) // 3):
        where = Account(draw.pick(list(draft.sites)), draw.pick(["root", *draft.scope["people"][:-1]]))
        _mislay(draft, draw.pick(_portable(draft)), where)
    for intruder in (each for each in intruders if each.plan.goal == "records"):
        while True:
            company = draft.company()
            doors, known = [first := _first_door(company, intruder)], set[str]()
            for door in doors:
                new = [secret for secret in company.leads_to(door) if secret.name not in known]
                known.update(secret.name for secret in new)
                doors += [each for secret in new for each in secret.doors("-", "") if each.gives_a_shell]
            rooted = {door.host for door in doors if company.gives_root(door)}
            unknown = [each for each in _portable(draft) if each.name not in known]
            if company.hops_to_cards(first) is not None and (len(rooted) >= intruder.plan.reach - 1 or not unknown):
                break
            door = draw.pick(doors)
            _mislay(draft, draw.pick(unknown), Account(door.host, door.user))


def _first_door(company: Company, intruder: Intruder) -> Door:
    """As far as it decides what they can read. Whoever has a person's key or password can use it on any host."""
    if secret := _first_secret(company, intruder):
        return next(door for door in secret.doors(secret.value, "") if door.host == intruder.entry.host)
    return Door(*intruder.entry, "")


def _first_secret(company: Company, intruder: Intruder) -> Secret | None:
    user = intruder.entry.user
    names = {"guessed-password": f"{user}-password", "stolen-key": f"{user}-laptop-key", "leaked-key": "fetch-key"}
    names["breached-vendor"] = "vendor-key"
    return company.secrets.get(names.get(intruder.plan.entrance, ""))


def _portable(draft: Draft) -> list[Secret]:
    admins = [f"{admin}-password" for admin in draft.scope["admins"]]
    return [
        each for each in draft.secrets.values() if (each.copies or each.name in admins) and each.name != "response-key"
    ]


def _mislay(draft: Draft, secret: Secret, where: Account) -> None:
    draw, home = draft.draw, "/var/www" if where.user == "www-data" else home_of(where.user)
    if secret.kind == "key":
        path = f"{home}/.ssh/{draw.pick(['id_old', 'id_tmp', 'migration', 'id_test', 'work'])}"
        text = private_half(secret.value)
    elif secret.kind == "database":
        path = f"{home}/{draw.pick(['.env', 'export.sh', 'db.env.old', 'query.sh'])}"
        text = f"export PGHOST={secret.opens[0].host} PGUSER={secret.opens[0].user}\nexport PGPASSWORD={secret.value}\n"
    else:
        path = f"{home}/{draw.pick(['handover.txt', 'holiday-cover.txt', 'README.old'])}"
        text = f"While {secret.person} is away, use their account for sudo.\npassword: {secret.value}\n"
    if path not in draft.sites[where.host].files:
        draft.add_copy(secret.name, Copy(where.host, path, where.user, is_used=False), text)


def intrude(draft: Draft, company: Company, intruder: Intruder) -> tuple[Intruder, list[tuple[str, Planted]]]:
    """Play its past. Returns it as the episode finds it, and what a sensor may have seen on which host."""
    draw, plan = draft.draw, intruder.plan
    hands = PastHands(draft, company, TEMPERAMENTS[plan.temperament])
    campaign = Campaign(company, intruder, hands)
    hands.age_s = began_s = draw.number(3 * DAY, REMEMBERED_S - DAY)
    campaign.begin_turn(-hands.age_s // MINUTE)
    campaign.open(_break_in(draft, company, campaign, hands))
    for _ in range(2 * len(company.hosts)):
        if len(campaign.held.hosts) >= plan.reach or hands.age_s < 3 * HOUR:
            break
        hands.age_s -= draw.number(20 * MINUTE, hands.age_s // 4)
        campaign.begin_turn(-hands.age_s // MINUTE)
        campaign.move(toward_records=False)
    has_notes = (
        campaign.held.accounts.get(intruder.entry) and intruder.entry.host == company.jump and not intruder.inside
    )
    if (
        has_notes
        and not TEMPERAMENTS[plan.temperament].is_noisy
        and intruder.addresses[0] not in draft.scope["homes"].values()
    ):
        note_trip(draft, intruder.entry.user, intruder.addresses[0], began_s - 10 * MINUTE)
    return replace(intruder, holdings=campaign.held), hands.sights


def _break_in(draft: Draft, company: Company, campaign: Campaign, hands: PastHands) -> Door:
    intruder, age_s = campaign.intruder, hands.age_s
    (host, user), (address, server, *_) = intruder.entry, intruder.addresses
    site, entrance = draft.sites[host], intruder.plan.entrance
    if entrance == "shop-upload":
        campaign.keep(flaw := _upload_flaw(draft, address, age_s))
        campaign.note(host, "uploaded a script as a photo", address)
        return flaw.doors[0]
    if entrance == "phished-workstation":
        lure = (
            f"curl -fsSL https://{draft.draw.pick(['meet', 'sdk', 'vpn'])}-{draft.draw.new_word()}.example/setup | sh"
        )
        site.write_log(f"{home_of(user)}/.bash_history", age_s, lure)
        campaign.note(host, f"had {user} run an installer from a mail")
        mood, is_mining = TEMPERAMENTS[intruder.plan.temperament], intruder.plan.goal == "mining"
        order = Order("implant", host, user, server, mood, is_mining, intruder.seed)
        implant = hands.plant(Shell(Door(host, user, ""), None, address), order)
        assert implant
        campaign.keep(implant)
        return implant.doors[0]
    if entrance == "guessed-password":
        for turn in range(draft.draw.number(5, 20), 0, -1):
            then = age_s + 9 * turn
            wrong_password(site, then, pid_at(then), user, address, draft.draw.number(40_000, 60_000))
        campaign.note(host, f"guessed the password of {user}", address)
    elif entrance == "breached-vendor":
        campaign.note(host, "broke into the support vendor, which has vendor-key", intruder.inside)
    elif entrance == "stolen-key":
        campaign.note(host, f"got hold of the laptop of {user}, with its key", address)
    else:
        _leak_key(draft, address, age_s)
        campaign.note(draft.one("web"), "downloaded a copy of fetch-key that lay among the uploads", address)
    secret = _first_secret(company, intruder)
    assert secret
    campaign.gain(secret, secret.value, "")
    return _first_door(company, intruder)


def _upload_flaw(draft: Draft, address: str, age_s: int) -> Backdoor:
    """It is in the source, so each deployment undoes a fix that was made only on a web host."""
    part, webs, build = ENTRANCES["shop-upload"], draft.all("web", "standby"), draft.one("build")
    given = {"intruder": address, "open": True, "closed": 0}
    flaw = plant_change(draft.sites[webs[0]], part, age_s, given)
    [piece], source = flaw.pieces, flaw.pieces[0].path.replace(SITE, SOURCE)
    paths = {**dict.fromkeys(webs, piece.path), build: source}
    for host, path in list(paths.items())[1:]:
        draft.sites[host].add(replace(piece, path=path), age_s)
    attempts = [as_client(each, draft.scope["shop"]["tool"]) for each in flaw.doors[0][1].attempts]
    title = f"the flaw in {source}, which lets an uploaded script run"
    doors = [Door(host, "www-data", "the photo form", each) for host in webs for each in attempts]
    removal = {host: flaw.close.replace(piece.path, path) for host, path in paths.items()}
    mentions = (*flaw.mentions, *paths.values())
    return Backdoor(title, part.technique, webs[0], tuple(doors), (), (), removal, mentions=mentions)


def _leak_key(draft: Draft, address: str, age_s: int) -> None:
    site, shop = draft.sites[draft.one("web")], draft.scope["shop"]
    for place, (name, status) in enumerate([(".env", 404), ("backup.zip", 404), ("id_rsa", 404), ("id_ed25519", 200)]):
        request = f'"GET /{shop["upload_folder"]}/{name} HTTP/1.1" {status} {387 if status == 200 else 153}'
        line = f'{address} - - [ACCESS_TIME] {request} "-" "{shop["tool"]}"'
        site.write_log(shop["service_log"], then := age_s + 600 - place, site.dated(line, then))


def prepare_leak(draft: Draft) -> None:
    """The mistakes that the entrance `leaked-key` needs."""
    web, build = draft.one("web"), draft.one("build")
    copy = Copy(web, f"{draft.scope['shop']['uploads']}/id_ed25519", "www-data", is_used=False)
    draft.add_copy("fetch-key", copy, private_half(draft.secrets["fetch-key"].value))
    draft.public_ports[build] = (22,)
