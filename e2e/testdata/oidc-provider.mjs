// A certified OpenID provider with short-lived, rotating tokens. It prints its address and then reads the console's.
// Arguments: the folder of the package oidc-provider, and "offline" or "online".
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, kind] = process.argv.slice(2);
const { Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);
const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
const [consoleURL] = await once(input, "line");

const offline = kind === "offline";
const provider = new Provider(issuer, {
  clients: [{
    client_id: "console",
    client_secret: "s3cr3t-console",
    grant_types: ["authorization_code", "refresh_token"],
    redirect_uris: [`${consoleURL}/auth/bvs/callback`],
    post_logout_redirect_uris: offline ? [`${consoleURL}/login`] : [],
  }],
  scopes: offline ? ["openid", "offline_access"] : ["openid"],
  ...(offline ? {} : { issueRefreshToken: () => true }),
  claims: { profile: ["preferred_username"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub }) }),
  features: { revocation: { enabled: true } },
  rotateRefreshToken: true,
  clockTolerance: 0,
  ttl: { AccessToken: 5, RefreshToken: 7 },
});
let revoked = 0;
provider.on("grant.revoked", () => revoked++);
const serve = provider.callback();
server.on("request", (req, res) => (req.url === "/revoked" ? res.end(`${revoked > 0}`) : serve(req, res)));
