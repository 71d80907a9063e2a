"""The pages in this process, on a real spine, and what a person reads on one."""

import html
import re

from starlette.testclient import TestClient

from jarvis_pages import app
from jarvis_signin.site import Site
from tests.mcp_readonly.serving import issue

ORIGIN = "https://jarvis.example.com"


class Pages:
    def __init__(self, team):
        self.team, self.site = team, Site(ORIGIN, team.name)
        self.app = app.build(self.site)

    def browser(self):
        return TestClient(self.app, ORIGIN)

    def visit(self, person, name=None):
        """A browser in which this person has signed in with a new token."""
        browser, token = self.browser(), issue(self.team, "reader", name, person)
        assert browser.post("/login", data={"token": token}).url.path != "/login"
        return browser


def words(response, status=200):
    """The text of a page's content, on one line."""
    assert response.status_code == status, response.text
    content = response.text.partition("<main")[2].partition(">")[2]
    content = re.sub(r"</?(mark|code|a|em|strong)\b[^>]*>", "", content)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", content)).split())


def link(response, text):
    """The address of the first link whose text begins so."""
    found = re.search(rf'href="([^"]*)"[^>]*>\s*{re.escape(text)}', response.text)
    assert found, f"No link {text} in {words(response)}"
    return html.unescape(found[1])


def titles(response):
    return re.findall(r'<a class="title"[^>]*>([^<]*)', response.text)


def is_signed_in(browser):
    return browser.get("/p/shop/notes").url.path == "/p/shop/notes"


def let_an_hour_pass(team, person):
    team.sql(
        """update jarvis.oauth_tokens set expires_at = now() where kind = 'access' and grant_id in (
               select id from jarvis.oauth_grants where person = %s)""",
        person,
    )
    team.sql("update jarvis.oauth_grants set confirmed_at = now() - interval '1 hour' where person = %s", person)  # fmt: skip
