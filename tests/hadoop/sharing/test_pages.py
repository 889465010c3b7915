"""Hadoop's pages through a real Jupyter server with a hub's kind of address, in Chromium."""

import json
import os
import shutil
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

from course_lib import wait_until
from course_lib.hadoop.sharing.page_links import PREFIX_VARIABLE, moved_page

BASE_URL = "/user/ada@example.org/"
PREFIX = f"{BASE_URL}hadoop/"
PATIENCE_MS = 180_000
get = build_opener(ProxyHandler({})).open


@pytest.mark.parametrize(
    ("html", "moved"),
    [
        ('<link href="/static/yarn.css">', '<link href="/p/1/static/yarn.css">'),
        ("<a href='//localhost:22'>localhost:22</a>", "<a href='/p/22/'>localhost:22</a>"),
        (r"<a href='http:\/\/localhost:22\/proxy\/'>", r"<a href='/p/22/proxy\/'>"),
        ('<meta content="1; url=http://localhost:22/logs">', '<meta content="1; url=/p/22/logs">'),
        ("url: '/ws/v1'", "url: '/p/1/ws/v1'"),
        ('<a href="//example.org/">hdfs://localhost:22/a in "/user"</a>', None),
    ],
)
def test_links_move_and_text_stays(html, moved):
    assert moved_page(html, "/p/", 1) == (moved or html)


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """The server's origin and token."""
    folder = tmp_path_factory.mktemp("hub")
    folders = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("config", "data", "runtime")}
    options = ["--allow-root", "--ip=127.0.0.1", "--port=0", f"--ServerApp.base_url={BASE_URL}"]
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyter_server", *options]
        server = subprocess.Popen(command, cwd=folder, env=os.environ | folders, stdout=log, stderr=log)
    try:
        wait_until(lambda: "To access the server" in (folder / "log").read_text(), "Jupyter to start")
        about = json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())
        yield f"http://127.0.0.1:{about['port']}", about["token"]
    finally:
        server.kill()
        server.wait()


@pytest.mark.cluster
def test_the_pages_work_below_jupyters_address(cluster, jupyter, tmp_path, monkeypatch):
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    origin, token = jupyter
    monkeypatch.setenv(PREFIX_VARIABLE, PREFIX)
    (tmp_path / "fish.txt").write_text("red fish\n")
    cluster.hdfs.put(tmp_path / "fish.txt", "/pages/fish.txt")
    links = {each.name: origin + each.link for each in cluster.status().daemons}
    assert f'href="{PREFIX}' in cluster._repr_html_()
    astray = []

    def note(response):
        if not response.url.startswith(origin + BASE_URL) or response.status >= 400:
            astray.append((response.status, response.url))

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{origin}{BASE_URL}api/status?token={token}")
        page.on("response", note)

        page.goto(links["namenode"])
        expect(page.locator("#tab-overview")).to_be_visible()  # or, arriving late, it hides the next tab
        page.get_by_role("link", name="Datanodes", exact=True).click()
        page.locator(f"#table-datanodes a[href^='{PREFIX}']").first.click()
        expect(page.locator("#tab-overview")).to_contain_text("DataNode on")

        page.goto(f"{links['namenode']}explorer.html#/pages")
        page.get_by_text("fish.txt").click()
        page.get_by_text("Head the file").click()  # redirected to a DataNode
        expect(page.locator("#file-info-preview-body")).to_have_value("red fish\n")

        page.goto(links["resourcemanager"])
        page.get_by_role("link", name="Nodes", exact=True).click()
        page.locator("#nodes").get_by_role("link", name="localhost").first.click()
        expect(page.locator("body")).to_contain_text("NodeManager information")
        page.goto(links["history"])
        expect(page.locator("#jobs_wrapper")).to_be_visible()
    cluster.hdfs.rm("/pages", recursive=True)
    assert [each for each in astray if "favicon" not in each[1]] == []


@pytest.mark.cluster
def test_the_way_through_jupyter_is_guarded_too(cluster, jupyter):
    origin, token = jupyter
    page = f"{origin}{PREFIX}{urlsplit(cluster.web['namenode']).port}/jmx?qry=a:b=c"
    login = {"Authorization": f"token {token}"}
    assert "/login" in get(page).url
    assert json.load(get(Request(page, headers=login | {"Origin": origin}))) == {"beans": []}
    with pytest.raises(HTTPError, match="403"):
        get(Request(page, headers=login | {"Origin": "http://foreign.example"}))


@pytest.mark.cluster
@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root on Linux can act as another"
)
def test_jupyter_does_not_serve_another_accounts_port(jupyter):
    origin, token = jupyter
    with socket.create_server(("127.0.0.1", 0)) as listener:
        os.fchown(listener.fileno(), 65534, -1)
        port = listener.getsockname()[1]
        for route, status in (("hadoop/", 404), ("proxy/", 403), ("proxy/absolute/localhost:", 403)):
            with pytest.raises(HTTPError, match=str(status)):
                get(f"{origin}{BASE_URL}{route}{port}/?token={token}", timeout=120)
