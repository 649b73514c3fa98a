"""A vendor's signed update carries a back door. The false alarm is the vendor's new telemetry."""

from threats.soc import events, wording
from threats.soc.company import LABELS
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw, harm = story.company, story.draw, story.harm
    running = [story.server() for _ in range(draw.pick([1, 1, 2]))]
    first, staged, account = running[0], story.server(standard=True), story.service_account()
    vendor, signer = company.domain(["clean"]), company.signer()
    agent, module = story.program(), story.program(".so")
    home, address = story.domain(), story.address()
    story.alert("A server looked up a domain that nobody here has used before", domain=home)

    hosts = draw.rng.sample([*running, staged], len(running) + 1)
    updated = story.happen(
        *(events.on_host("update_downloaded", host, "system", agent.name, agent.hash, origin=vendor) for host in hosts)
    )
    loaded = story.happen(
        *(events.on_host("module_loaded", host, "system", module.name, module.hash) for host in running)
    )
    looked_up = story.happen(events.lookup(first, home, address))
    connected = story.happen(events.on_host("connected", first, "system", agent.name, agent.hash, to=address))
    wrapper = story.happen(company.sample(agent, "collects inventory", signer, loads=module.hash))
    behaviour = (
        "sleeps, then waits for orders from a server" if story.real else "sleeps, then sends usage counts to a server"
    )
    analysed = story.happen(company.sample(module, behaviour, signer, contacts=home))

    story.find(f"{first} found {home} at {address}.", home, looked_up)
    story.find(f"{agent.name} connected to it.", address, connected)
    story.find(f"That is an update from its vendor, {vendor}, and {len(hosts)} servers have it.", agent.hash, updated)
    story.find(f"It is signed by {signer}, and loads {module.name}.", agent.hash, wrapper)
    story.find(f"The module {behaviour}.", module.hash, analysed)
    story.find(f"It was loaded on {' and '.join(running)}, and not on {staged}.", module.hash, loaded)
    harm.kinds.add("supply_chain")
    harm.hosts |= set(running)
    harm.addresses.add(address)
    harm.programs |= {agent.hash, module.hash}
    harm.near.add(staged)

    if story.real and story.reaches(1, 0.6):
        intruder = story.address()
        read = events.on_host("credentials_read", running[-1], "system", module.name, module.hash, account=account)
        story.find(f"It read the password of {account}.", module.hash, story.happen(read))
        entered = story.happen(company.service_login(account, "cloud", intruder, company.client()))
        story.find(f"{intruder} logged in to the cloud with it.", account, entered)
        harm.accounts.add(account)
        harm.sessions.add(account)
        harm.addresses.add(intruder)
        if story.reaches(2, 0.5):
            label = draw.pick(LABELS)
            export = events.export("auth", account, intruder, label)
            story.find(f"It exported {label} files.", intruder, story.happen(export))
            harm.stolen.add(label)
    work = wording.WORK["update"].format(program=agent.name)
    story.find_ticket(first, work, module.hash, company.program(["clean"]).hash)
