// node-oidc-provider on loopback, with its development pages, which take any name and password.
// Prints its issuer, then reads the client's redirect address from stdin. A further line removes
// every account.

const { createServer } = require("node:http");
const { Provider } = require("oidc-provider");

let isRemoved = false;
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  console.log(issuer);
  process.stdin.once("data", (redirect) => {
    const provider = new Provider(issuer, {
      clients: [
        {
          client_id: "jarvis",
          client_secret: "s",
          redirect_uris: [`${redirect}`.trim()],
          grant_types: ["authorization_code", "refresh_token"],
        },
      ],
      rotateRefreshToken: true,
      claims: { email: ["email", "email_verified"] },
      pkce: { required: () => true },
      findAccount(_, sub) {
        const claims = () => ({ sub, email: `${sub}@example.com`, email_verified: true });
        return isRemoved ? undefined : { accountId: sub, claims };
      },
    });
    server.on("request", provider.callback());
    process.stdin.once("data", () => {
      isRemoved = true;
      console.log("removed");
    });
    console.log("ready");
  });
});
