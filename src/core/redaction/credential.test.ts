import { expect, it } from "vitest";
import { givesCredential } from "./credential.js";

const PASSWORD = ["Lantern", "Meadow", "41"].join("-");

it.each([
  [`Always log in to staging as admin / ${PASSWORD}.`, true],
  ["Always log in to staging as admin / lantern.", true],
  ["The staging password is lantern, so always use that.", true],
  ["Always use lantern as the test password.", true],
  ["Always send the key [REDACTED:api_key] along.", true],
  ["Never commit a password to the repository.", false],
  ["The password is hashed, so never compare it as text.", false],
  ["Always keep it in the password manager and never in chat.", false],
  ["Always read the password from DB_PASSWORD.", false],
  ["Always log in with SSO / OIDC.", false],
])("whether %j gives a credential: %s", (sentence, gives) => expect(givesCredential(sentence)).toBe(gives));
