import pytest
from openenv.core import GenericEnvClient
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus

from arena.server import Settings, create_app
from tests.server.support import ask


def test_foreign_origins_are_refused(server):
    for origin in ("https://evil.example", "null", "http://127.0.0.1:1", f"{server.url}.evil.example"):
        assert server.http.post("/reset", headers={"Origin": origin}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            server.socket(origin=origin)


def test_our_own_pages_are_let_in(server):
    assert server.http.get("/tasks", headers={"Origin": server.url}).is_success
    assert ask(server.socket(origin=server.url), {"type": "state"})["type"] == "state"


def test_only_our_own_names_are_accepted_as_host(start_server):
    http = start_server(allowed_hosts="one.test, Arena.test").http
    for host in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "203.0.113.5", "[", ""):
        response = http.get("/tasks", headers={"Host": host, "Origin": f"http://{host}"})
        assert response.status_code == 403
        assert "ARENA_ALLOWED_HOSTS" in response.text
    for host in ("localhost:8000", "127.0.0.1", "[::1]:9", "arena.test:443"):
        assert http.get("/tasks", headers={"Host": host}).is_success


def test_the_token_guards_everything_but_health(start_server):
    server = start_server(token="sesame")
    for authorization in (b"", b"Bearer wrong", b"Bearer \xff", b"Basic !", b"Basic \xff", b"sesame"):
        assert server.http.post("/reset", headers={"Authorization": authorization}).status_code == 401
    with pytest.raises(ConnectionError, match="401"):
        server.client()
    assert server.http.get("/docs").headers["WWW-Authenticate"].startswith("Basic")
    assert server.http.get("/docs", auth=("anyone", "sesame")).is_success
    assert server.http.get("/health").is_success


def test_the_stock_client_sends_the_token_in_a_header_or_in_the_url(start_server):
    server = start_server(token="sesame")
    assert server.client(headers={"Authorization": "Bearer sesame"}).reset().observation["briefing"]
    with GenericEnvClient(server.url.replace("//", "//arena:sesame@")).sync() as client:
        assert client.state()["step_count"] == 0


@pytest.mark.parametrize(("settings", "status"), [({}, 403), ({"allow_no_token": True}, 200), ({"token": "x"}, 200)])
def test_the_app_guards_itself_when_another_server_binds_it_beyond_loopback(settings, status):
    # This client calls the app in process, and opens no socket.
    client = TestClient(create_app(settings=Settings(**settings)), base_url="http://192.0.2.1")
    assert client.get("/health").status_code == status
