from tests.mcp_readonly.conftest import served, served_directly, shop, token  # noqa: F401
