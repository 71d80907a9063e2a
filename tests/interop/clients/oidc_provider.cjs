// node-oidc-provider on loopback, with its development pages, which take any name and password.
// Prints its issuer, then reads the client's redirect address from stdin.

const { createServer } = require("node:http");
const { Provider } = require("oidc-provider");

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  console.log(issuer);
  process.stdin.once("data", (redirect) => {
    const provider = new Provider(issuer, {
      clients: [{ client_id: "jarvis", client_secret: "s", redirect_uris: [`${redirect}`.trim()] }],
      claims: { email: ["email", "email_verified"] },
      pkce: { required: () => true },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true }),
      }),
    });
    server.on("request", provider.callback());
    console.log("ready");
  });
});
