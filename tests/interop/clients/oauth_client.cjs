// Connects with the TypeScript SDK knowing only the address, and prints what happened as JSON.
// Usage: node oauth_client.cjs v1|v2-legacy|v2-auto URL, with a Jarvis token on stdin.

const [flavour, url] = process.argv.slice(2);
const token = require("node:fs").readFileSync(0, "utf8");
const sdk =
  flavour === "v1"
    ? {
        ...require("@modelcontextprotocol/sdk/client/index.js"),
        ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
        ...require("@modelcontextprotocol/sdk/client/auth.js"),
      }
    : require("@modelcontextprotocol/client");

const kept = { signIns: 0 };
const redirectUrl = "http://localhost:49152/callback";
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript SDK",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (state) => void (kept.discovery = state),
  // The person's part: open the page, and allow.
  async redirectToAuthorization(address) {
    const page = await fetch(address);
    const request = (await page.text()).match(/name="request" value="([^"]+)"/)[1];
    const answer = await fetch(new URL("/sign-in", page.url), {
      method: "POST",
      body: new URLSearchParams({ request, token, decision: "allow" }),
      redirect: "manual",
    });
    kept.callback = new URL(answer.headers.get("location")).searchParams;
    kept.signIns += 1;
  },
};

function newClient() {
  const options = flavour === "v2-auto" ? { versionNegotiation: { mode: "auto" } } : {};
  return new sdk.Client({ name: "interop", version: "1" }, options);
}

function newTransport() {
  return new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
}

async function main() {
  const first = newTransport();
  await newClient()
    .connect(first)
    .catch((error) => {
      if (!kept.callback) throw error;
    });
  await first.finishAuth(flavour === "v1" ? kept.callback.get("code") : kept.callback);

  const [client, transport] = [newClient(), newTransport()];
  await client.connect(transport);
  // Having listed the tools, the client checks each answer against its output schema.
  const { tools } = await client.listTools();
  const before = kept.tokens.refresh_token;
  kept.tokens = { ...kept.tokens, access_token: "expired" };
  const answers = {};
  const needed = { search: { query: "sessions" }, fetch: { id: "expiry" } };
  for (const { name } of tools) {
    answers[name] = (await client.callTool({ name, arguments: needed[name] })).structuredContent;
  }
  const rotated = kept.tokens.refresh_token !== before;
  const version = transport.protocolVersion;
  console.log(JSON.stringify({ version, answers, rotated, signIns: kept.signIns }));
  await client.close();
}

main();
