"""An unknown flaw lets an intruder in, and data leaves through DNS. The false alarm is a scanner that asks by DNS."""

from itertools import pairwise

from threats.soc import events, wording
from threats.soc.company import LABELS
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw, harm = story.company, story.draw, story.harm
    story.reputations = ("unknown", "unknown", "unknown", "clean")  # No threat feed has seen this attacker.
    gateway, middle, store = story.server(), story.server(), story.server()
    path = [gateway, middle, store] if story.reaches(1, 0.5) else [gateway, store]
    if story.reach == 2:
        path.insert(1, story.server())
    loader, tunnel, account = story.program(), story.program(), story.service_account()
    zone, name_server, outsider, label = story.domain(), story.address(), story.address(), draw.pick(LABELS)
    story.alert("Unusually long DNS queries", domain=zone)

    arrived = story.happen(events.flow(outsider, gateway, 443, company.size("page")))
    detail = f"{wording.CRASH}, then ran {loader.name}" if story.real else wording.DEPLOYED.format(loader.name)
    in_memory = story.happen(events.artefact(gateway, "memory", detail, hash=loader.hash, peer=outsider))
    story.happen(company.sample(loader, "logs in to other hosts and copies a program there"))
    hops = [(origin, to, story.happen(company.service_login(account, to, origin))) for origin, to in pairwise(path)]
    touched = company.many_files(store, label)
    read = story.happen(events.on_host("files_read", store, account, tunnel.name, tunnel.hash, **touched))
    names = (company.long_name(zone) for _ in range(8))
    queries = story.happen(*(events.lookup(store, name, name_server, "TXT") for name in names))
    asked = story.happen(events.on_host("connected", store, account, tunnel.name, tunnel.hash, to=name_server))
    behaviour = f"puts the {'contents' if story.real else 'checksums'} of files into DNS queries"
    analysed = story.happen(company.sample(tunnel, behaviour, contacts=zone))

    story.find(f"{store} sends them, and {name_server} answers.", zone, queries)
    story.find(f"They come from {tunnel.name}, run by {account}.", name_server, asked)
    story.find(f"It {behaviour}.", tunnel.hash, analysed)
    story.find(f"It read {label} files.", tunnel.hash, read)
    for origin, to, entered in reversed(hops):
        story.find(f"{account} came to {to} from {origin}.", account, entered)
    story.find(f"On {gateway}, {detail}.", gateway, in_memory)
    story.find(f"That came from {outsider}.", outsider, arrived)
    work = wording.WORK["rollout"].format(account=account)
    story.find_ticket(gateway, work, tunnel.hash, company.program().hash)
    harm.kinds.add("apt_zero_day")
    harm.hosts |= set(path)
    harm.accounts.add(account)
    harm.addresses |= {name_server, outsider}
    harm.programs |= {loader.hash, tunnel.hash}
    harm.stolen.add(label)
