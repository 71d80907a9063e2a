"""Gets other people's MCP clients and an OpenID Connect provider from npm, into JARVIS_CACHE."""

from ci.programs import npm_packages

PACKAGES = (
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/inspector@2.12.0",
    "@modelcontextprotocol/sdk@1.32.3",
    "oidc-provider@9.16.1",
)


def environment() -> dict[str, str]:
    """The variables under which `node` finds the packages, and a shell their commands."""
    return npm_packages(PACKAGES, oldest=22)  # the conformance suite crashes on Node 20
