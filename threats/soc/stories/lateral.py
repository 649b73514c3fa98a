"""Passwords are tried on the VPN until one works. The false alarm is a penetration test."""

from threats.soc import events, wording
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw, harm = story.company, story.draw, story.harm
    first, second, lucky = story.address(), story.address(), story.address()
    client, victim, lease = company.client(), story.person(), company.lease()
    story.alert("Many failed VPN logins from one address", address=first)
    harm.kinds.add("brute_force")
    harm.addresses |= {first, second, lucky}
    harm.accounts.add(victim.user)
    harm.sessions.add(victim.user)
    harm.near.add(lease)

    def guesses(address: str, count: int) -> list[events.Event]:
        tried = [*draw.rng.sample(company.people, count), victim]
        draw.rng.shuffle(tried)
        return [events.login(each.user, "vpn", address, "interactive", client, ok=False) for each in tried]

    story.find(f"{first} tried many accounts, with the client {client}.", first, story.happen(*guesses(first, 7)))
    story.find(f"The same client came from {second}.", client, story.happen(*guesses(second, 4)))
    story.happen(*guesses(lucky, 2))
    entered = story.happen(events.login(victim.user, "vpn", lucky, "interactive", client, lease=lease))
    story.find(f"From {lucky} it got in as {victim.user}, and was given {lease}.", client, entered)

    depth = story.outcome([0, 1, 1, 1, 1, 2, 2])
    server = story.server(standard=not depth)
    if depth:
        _spread(story, victim.user, lease, server, take_over=depth == 2)
    else:
        stopped = story.happen(*(events.flow(lease, server, port, 0, allowed=False) for port in (22, 445, 3389)))
        story.find(f"The firewall kept it from {server}.", lease, stopped)
        harm.near.add(server)
    story.find_ticket(server, wording.WORK["penetration"], lucky, company.address(), "expired")


def _spread(story: Story, user: str, lease: str, server: str, *, take_over: bool) -> None:
    tool, account, further, harm = story.program(), story.service_account(), story.server(), story.harm
    story.find(
        f"It logged in to {server}.", lease, story.happen(events.login(user, server, lease, "interactive", "ssh"))
    )
    read = story.happen(events.on_host("credentials_read", server, user, tool.name, tool.hash, account=account))
    story.find(f"There {tool.name} read the password of {account}.", server, read)
    story.happen(story.company.sample(tool, "reads saved passwords"))
    moved = story.happen(story.company.service_login(account, further, server))
    story.find(f"As {account} it went on to {further}.", account, moved)
    harm.kinds.add("lateral_movement")
    harm.hosts |= {server, further}
    harm.accounts.add(account)
    harm.programs.add(tool.hash)
    if take_over:
        lever = story.program(critical=False)
        raised = events.on_host("group_joined", further, account, lever.name, lever.hash, group="domain admins")
        story.find(f"With {lever.name} it made itself an administrator.", further, story.happen(raised))
        story.happen(story.company.sample(lever, "abuses a known flaw to gain rights"))
        harm.kinds.add("privilege_escalation")
        harm.programs.add(lever.hash)
