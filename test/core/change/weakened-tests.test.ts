import { expect, test } from "vitest";
import { isOnlyRewritten, weakenedTests } from "../../../src/core/change/weakened-tests.ts";
import { isTestPath } from "../../../src/ticket/test-paths.ts";
import type { DiffFile } from "../../../src/core/model/facts.ts";

const blob = (sha: string, size = 100) => ({ mode: "100644", sha, size });
const file = (path: string, facts: Partial<DiffFile>): DiffFile => ({
  path,
  before: blob("old"),
  after: blob("new"),
  patch: null,
  lines: null,
  renamed: null,
  ...facts,
});
const ways = (...files: DiffFile[]) => weakenedTests(files).map(({ how }) => how);
const edit = (path: string, lines: string) => ways(file(path, { patch: `@@ -1,5 +1,5 @@\n${lines}` }));
const move = (from: string, to: string, patch: string | null = null) => [
  file(from, { after: null, renamed: { to } }),
  file(to, { before: null, after: blob(patch ? "new" : "old"), renamed: { from }, patch }),
];

test.each([
  "src/cart.test.ts",
  "web/Cart.spec.jsx",
  "src/__tests__/cart.js",
  "shop/test_cart.py",
  "conftest.py",
  "cart/cart_test.go",
  "tests/cart.rs",
  "src/test/java/Cart.java",
  "CartTest.java",
  "cart_spec.rb",
  "scripts/install.bats",
  "scripts/test-install.sh",
])("%s is a test", (path) => {
  expect(isTestPath(path)).toBe(true);
});

test.each(["src/latest.ts", "contest/entry.py", "src/attest.go", "Contest.java", "docs/testing.md"])(
  "%s is not a test",
  (path) => {
    expect(isTestPath(path)).toBe(false);
  },
);

test("a deleted or emptied test is listed by its path, and other files are not", () => {
  const files = [
    file("src/a.js", { after: null }),
    file("test/a.js", { after: null }),
    file("test/b.js", { after: blob("new", 0) }),
  ];
  expect(weakenedTests(files)).toEqual([
    { path: "test/a.js", how: "deleted" },
    { path: "test/b.js", how: "emptied" },
  ]);
});

test("a renamed test is listed only if it is hidden or weakened on the way", () => {
  expect(ways(...move("a.test.js", "test/b.test.js"))).toEqual([]);
  expect(ways(...move("test/a.test.js", "test/a.test.js.off"))).toEqual([
    "renamed to test/a.test.js.off, where the test runner may not find it",
  ]);
  expect(ways(...move("a.test.js", "b.test.js", "-expect(a).toBe(1);"))).toEqual(["loses 1 assertion"]);
});

test("a changed test with no diff is listed, unless it is new or only its mode changed", () => {
  expect(ways(file("test/a.js", {}))).toEqual(["changed, with no diff to check"]);
  expect(ways(file("test/a.js", { before: null }), file("test/b.sh", { after: blob("old") }))).toEqual([]);
});

test.each([
  ["a.test.ts", '-test("adds", () => {\n+test.skip("adds", () => {'],
  ["a.test.ts", '+describe.only("cart", () => {'],
  ["a.test.ts", '+it.todo("adds");'],
  ["a.test.js", '+test("adds", { skip: true }, () => {'],
  ["a.test.js", '+  xit("adds", () => {'],
  ["test_a.py", "+@pytest.mark.xfail"],
  ["test_a.py", '+    @unittest.skip("later")'],
  ["a_test.go", '+\tt.Skip("later")'],
  ["a_test.go", "+//go:build never"],
  ["src/lib.rs", "+    #[ignore]"],
  ["ATest.java", "+  @Disabled"],
  ["a_spec.rb", '+    pending "later"'],
  ["a.bats", "+  skip"],
])("%s gains a mark with %j", (path, lines) => {
  expect(edit(path, lines)).toEqual(["gains 1 skip, focus, todo or expected-failure mark"]);
});

test.each([
  ["a.test.ts", '-test("adds", () => {\n-  expect(add(1, 1)).toBe(2);\n-});'],
  ["test_a.py", "-def test_adds():\n-    assert add(1, 1) == 2"],
  ["a_test.go", '-func TestAdds(t *testing.T) {\n-\t\tt.Fatal("wrong")'],
  ["src/lib.rs", "-    #[test]\n-    fn adds() {\n-        assert_eq!(add(1, 1), 2);"],
  ["ATest.java", "-  @Test\n-    assertEquals(2, add(1, 1));"],
  ["a_spec.rb", '-  it "adds" do\n-    expect(add(1, 1)).to eq(2)'],
  ["a.bats", '-@test "adds" {\n-  [ "$output" = 2 ]'],
])("%s loses a case with %j", (path, lines) => {
  expect(edit(path, lines)).toEqual(["loses 1 test case; loses 1 assertion"]);
});

test.each([
  ["-expect(total).toBe(3);\n+expect(total).toBeDefined();", "rewrites 1 assertion"],
  ["-expect(total).toBe(3);\n+// expect(total).toBe(3);", "loses 1 assertion"],
  [
    " expect(cart).toEqual({\n-  total: 3,\n+  total: 4,",
    "changes 1 line that may hold inputs or expected values",
  ],
])("%j %s", (lines, how) => {
  expect(edit("a.test.ts", lines)).toEqual([how]);
});

test.each([
  ["a.test.ts", '+test("adds", () => {\n+  expect(add(1, 1)).toBe(2);\n+});'],
  ["a.test.ts", "-expect(a).toBe(1);\n+  expect(a).toBe(1);"],
  ["a.test.ts", '-import { a } from "./a.ts";\n+import { a, b } from "./a.ts";\n-// We expect one.'],
  ["a.test.ts", '-test.skip("adds", () => {\n+test("adds", () => {'],
  ["src/lib.rs", '-    let a = b.expect("set");\n+    let a = items.skip(1);'],
  ["src/a.ts", "-assert(total > 0);"],
])("%s is no weaker for %j", (path, lines) => {
  expect(edit(path, lines)).toEqual([]);
});

const ofAccepted = (path: string, patch: string) =>
  weakenedTests([file(path, { patch: patch.startsWith("@@") ? patch : `@@ -1 +1 @@\n${patch}` })], {
    areAccepted: true,
  })[0]?.how;

test.each([
  ["other quotes", "a.test.js", "-expect(a).toBe('it\\'s');\n+expect(a).toBe(\"it's\")\n+more()"],
  ["wrapping", "test_a.py", "-assert f(a, b) == 1\n+assert f(\n+    a,\n+    b,\n+) == 1\n \n+more()"],
  ["wrapping around a kept line", "a.test.js", "-expect([\n+expect([0,\n-0,\n 1\n-])\n+]);"],
  ["a list of imports", "a.test.ts", ' import {\n-  old,\n+  fresh,\n-} from "./a.ts";\n+} from "./b.ts";'],
  ["one that starts above the hunk", "a_test.go", '@@ -5 +5 @@ import (\n \t"fmt"\n-\t"os"\n )'],
  ["a new case with a mark", "test_a.py", "+@pytest.mark.skipif(\n+    WIN,\n+)\n+def test_b():\n+    b()"],
  ["one that skips itself", "a_test.go", "+func TestB(t *testing.T) {\n+\tif win {\n+\t\tt.Skip()\n+\t}\n+}"],
  ["one that is ignored", "tests/a.rs", "+#[test]\n+#[ignore]\n+fn b() {}"],
  ["a helper that returns early", "a.test.js", "+function tidy() {\n+  if (!open) return;\n+}"],
  ["a comment", "a.test.js", "+/*\n+ Why.\n+*/"],
])("an accepted test is no weaker for %s", (_name, path, patch) => {
  expect(ofAccepted(path, patch)).toBeUndefined();
});

test.each([
  ["a.test.js", ' it("a", () => {\n+  return;', "bypass"],
  ["a.test.js", ' it("a", () => {\n+  if (process.env.CI) {\n+    return;\n+  }', "bypass"],
  ["a.test.js", "+/*\n expect(a).toBe(1);\n+*/", "bypass"],
  ["a.test.js", '+vi.mock("./a.js");', "bypass"],
  ["a.test.js", "+process.exit(0);", "bypass"],
  ["test_a.py", '+    """\n     assert a\n+    """', "bypass"],
  ["test_a.py", "-assert a\n+try:\n+    assert a\n+except AssertionError:\n+    pass", "bypass"],
  ["test_a.py", "-assert a\n+if False:\n+    assert a", "bypass"],
  ["a.test.js", '+it.only("b", () => {});', "mark"],
  ["a.test.js", "+beforeEach(function () {\n+  this.skip();\n+});", "mark"],
  ["test_a.py", "+def test_b():\n+    b()\n+@pytest.mark.skip\n def test_a():", "mark"],
  ["test_a.py", "-def test_a():\n-    a()\n x = 1\n+@pytest.mark.skip\n+def test_b():\n+    a()", "mark"],
  ["a.test.js", '-it.each([1, 2])("a", check);\n+it.each([1])("a", check);', "changes 1 line"],
  ["a.test.js", '-expect(a).toBe("x  y");\n+expect(a).toBe("x y");', "rewrites"],
  ["a.test.js", "-// why\n-expect(a).toBe(1);\n+// why expect(a).toBe(1);", "loses 1 assertion"],
  ["a.test.ts", ' import {\n   a,\n } from "a";\n const all = [\n-  a,', "changes 1 line"],
  ["a.snap", "-name: 'a'\n+name: \"a\"", "changes 1 line"],
])("an accepted %s may be weaker for %j", (path, patch, how) => {
  expect(ofAccepted(path, patch)).toContain(how);
});

test.each([
  ["-expect(a).toBe(1);\n+expect(a).toBe(2);", true],
  ["-  total: 1,\n+  total: 2,", true],
  ["-expect(a).toBe(1);\n+return;\n+expect(a).toBe(2);", false],
  ["-expect(a).toBe(1);", false],
])("whether %j only rewrites a test", (patch, expected) => {
  expect(isOnlyRewritten(ofAccepted("a.test.js", patch)!)).toBe(expected);
});
