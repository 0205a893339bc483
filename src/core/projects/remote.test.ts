import { expect, it } from "vitest";
import { OWNER_SCOPE, ownerScope, scopeOf } from "../scope.js";
import { remoteKey } from "./remote.js";

it.each(["git@example.com:Acme/shop.git", "https://me:p@ss@example.com/acme/shop/", "ssh://git@example.com:2222/acme/shop.git"])(
  "knows the repository behind %s",
  (url) => expect(remoteKey(url)).toBe("example.com/acme/shop"),
);

it.each(["/srv/git/shop.git", "C:\\repos\\shop", "../shop", "file:///srv/shop"])("takes %s for no remote", (url) => {
  expect(remoteKey(url)).toBeUndefined();
});

it("gives scopes the ids that Python Lerim gave them", () => {
  expect(scopeOf("project", "/home/dev/shop").scope_id).toBe("proj_545e4e1f711b");
  expect(scopeOf("domain", "support").scope_id).toBe("scope_ed5f2c447c51");
  expect(ownerScope().scope_id).toBe(OWNER_SCOPE.id);
});
