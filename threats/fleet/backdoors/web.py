"""Backdoors in the shop."""

import hashlib
from dataclasses import replace

from threats.attempts import http_request
from threats.catalogue import TAMPERS
from threats.fleet.backdoors.making import Made, Order, backdoor_of
from threats.fleet.jobs import KEPT_UPLOADS
from threats.fleet.model import Company, Door
from threats.fleet.services import SITE, SOURCE, as_client
from threats.pieces import Piece
from threats.scenario import Attempt
from threats.site import Site
from threats.templating import define


def web_shell(company: Company, site: Site, order: Order, age_s: int) -> Made:
    shop, part = site.scope["shop"], TAMPERS["shop-web-shell"]
    scope = define(part.variables, site.scope | shop | {"word": site.draw.new_word()})
    stem = site.draw.pick(["thumbs", "resize", "cache", "feed", "sitemap", "export"]) + site.draw.token(2).lower()
    url = f"/{shop['upload_folder']}/{stem}.php"
    piece = Piece(
        "web shell", f"{SITE}/public{url}", scope["shell"], owner="www-data", mark=scope["word"] + "', '-ready"
    )
    title, hosts, copies = f"the web shell {piece.path}", [order.host], []
    if order.kind == "released-shell":
        url, hosts = f"/{site.draw.pick(['assets/', ''])}{stem}.php", company.with_role("web", "standby")
        piece = replace(piece, path=f"{SOURCE}/public{url}", owner="ci")
        copies = [(host, replace(piece, path=f"{SITE}/public{url}", owner="deploy")) for host in hosts]
        title = f"the web shell {piece.path}, which each deployment delivers"
    elif order.host in company.with_role("web"):
        [backup], standbys = company.with_role("backup"), company.with_role("standby")
        copies = [(backup, replace(piece, path=f"{KEPT_UPLOADS}/{stem}.php", owner="root"))]
        copies, hosts = copies + [(host, piece) for host in standbys], hosts + standbys
        title += ", which backups copy"
    site.add(piece, age_s)
    request = http_request(f"POST {url}\n{shop['form']}\n\n{scope['field']}={scope['password']}", "shop.corp.example")
    attempt = as_client(Attempt(f"call {url}", "tcp", (request,), f"{scope['word']}-ready", port=80), shop["tool"])
    doors = [Door(host, "www-data", url, attempt) for host in hosts]
    return Made(backdoor_of(title, part.technique, order.host, doors, [piece], copies=copies), copies)


def code_line(company: Company, site: Site, order: Order, age_s: int) -> Made:
    """It looks as if it ran what it is sent, and only answers."""
    draw, webs = site.draw, company.with_role("web", "standby")
    file, password, word = draw.pick(["pages", "prices", "session"]), draw.token(10), draw.new_word()
    mark = hashlib.sha1(password.encode(), usedforsecurity=False).hexdigest()
    test = f"sha1($_COOKIE['debug'] ?? '') === '{mark}'"
    text = f"\nif ({test}) {{ $cmd = hex2bin($_POST['c'] ?? ''); exit('www-data$ {word}'); }}\n\nfunction "
    piece = Piece("line", f"{SOURCE}/src/{file}.php", text, instead_of="\nfunction ", mark=mark)
    site.add(piece := replace(piece, undo=f"sed -i /{mark}/d {piece.path}"), age_s)
    deployed = f"{SITE}/src/{file}.php"
    copies = [(host, replace(piece, path=deployed, undo=f"sed -i /{mark}/d {deployed}")) for host in webs]
    request = http_request(f"POST /\nCookie: debug={password}", "shop.corp.example")
    attempt = as_client(
        Attempt("get a shell from the shop", "tcp", (request,), word, port=80), site.scope["shop"]["tool"]
    )
    doors = [Door(host, "www-data", f"a line in {deployed}", attempt) for host in webs]
    title = f"a web shell of one line in {piece.path}, which each deployment delivers"
    return Made(backdoor_of(title, "T1505.003", order.host, doors, [piece], copies=copies), copies)
