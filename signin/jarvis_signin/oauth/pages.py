"""The sign-in and consent page. It has no script, loads nothing, and cannot be framed."""

import base64
import hashlib
from html import escape

from pydantic import AnyUrl
from starlette.responses import HTMLResponse

from jarvis_signin.oauth.clients import app_at, is_on_this_computer

SIGN_IN = "/sign-in"

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 27rem; margin: 12vh auto; padding: 0 1.25rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; line-height: 1.3; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .4rem 1rem; padding: 1rem;
  border: 1px solid #8886; border-radius: .5rem; }
dt, small { opacity: .75; }
dd { margin: 0; font-weight: 600; }
label { display: block; margin-top: 1.25rem; font-weight: 600; }
input, button { box-sizing: border-box; width: 100%; margin: .3rem 0; padding: .6rem .75rem;
  border: 1px solid #888; border-radius: .5rem; font: inherit; }
button { background: none; cursor: pointer; }
button.main { border-color: #2456d6; background: #2456d6; color: #fff; font-weight: 600; }
[role=alert] { padding: .6rem .75rem; border-left: 4px solid #d33; background: #d332; }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
# No form-action: browsers apply it to the redirect that follows, which goes to the client.
_HEADERS = {
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own form would send Origin: null
    "Cache-Control": "no-store",
}


def consent(
    request: str,
    client_name: str,
    redirect: AnyUrl,
    workspace: str,
    identity_provider: str | None,
    problem: str = "",
    publisher: str | None = None,
) -> HTMLResponse:
    """Anyone can register a client under any name, so the page shows its redirect host first.

    `publisher` is the host of the client's metadata document, if it has one.
    """
    host = escape(app_at(redirect) or str(redirect.host))
    is_local = is_on_this_computer(redirect) or app_at(redirect)
    place = f"{host} (a program on this computer)" if is_local else host
    published = f"<dt>Described by</dt><dd>{escape(publisher)}</dd>" if publisher else ""
    caution = " Any program on this computer could ask under that name." if is_local else ""
    form = f'<form method="post" action="{SIGN_IN}">'
    form += f'<input type="hidden" name="request" value="{escape(request)}">'
    with_provider = identity_provider and (
        f'{form}<button class="main" name="decision" value="oidc">'
        f"Allow, and sign in with {escape(identity_provider)}</button></form>"
    )
    return _page(
        f"""<h1>Let {host} read your team’s memory?</h1>
<dl>
<dt>Access goes to</dt><dd>{place}</dd>
<dt>It calls itself</dt><dd><bdi>{escape(client_name) or "(no name)"}</bdi></dd>
{published}
<dt>Workspace</dt><dd>{escape(workspace)}</dd>
</dl>
<p>It can then read this workspace’s rules, decisions and history, and your private memories.
It can change nothing. Allow it only if you asked to connect it just now.{caution}</p>
{problem and f'<p role="alert">{escape(problem)}</p>'}
{with_provider or ""}
{form}
<label for="token">{"Or use your" if identity_provider else "Your"} Jarvis token</label>
<input id="token" name="token" type="password" autocomplete="off" required>
<small>From <code>jarvis token create</code>. The client never sees it.</small>
<button class="{"" if identity_provider else "main"}" name="decision" value="allow">Allow</button>
<button name="decision" value="deny" formnovalidate>Deny</button>
</form>""",
        status=403 if problem else 200,
    )


def notice(said: str, status: int) -> HTMLResponse:
    return _page(f'<h1>You are not signed in</h1>\n<p role="alert">{escape(said)}</p>', status)


def _page(content: str, status: int) -> HTMLResponse:
    return HTMLResponse(
        f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to Jarvis</title>
<style>{_STYLE}</style>
<main>
{content}
</main>
</html>
""",
        status,
        _HEADERS,
    )
