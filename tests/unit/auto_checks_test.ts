import assert from "node:assert/strict";
import { blame } from "../../src/auto/checks/blame.ts";
import { Failures } from "../../src/auto/checks/failures.ts";
import { tampering } from "../../src/auto/checks/tampering.ts";
import { exec } from "../../src/process/exec.ts";
import type { FileDiff } from "../../src/protocol/diff.ts";

function read(output: string, root = "/tree") {
  const failures = new Failures(root);
  for (const character of output) failures.add(character);
  return { exitCode: 1, timedOut: false, ...failures.result() };
}

const namesIn = (output: string) => read(output).failures;

Deno.test("failures are named from each runner's lines, without times, colours or the worktree's path", () => {
  const lines = {
    "    not ok 2 - adds café": "adds café",
    "\x1b[31m✖ subtracts (1.25ms)\x1b[0m": "subtracts",
    "test maths::divides ... FAILED": "maths::divides",
    "FAILED /tree/test_a.py::test_x[1 2] - assert 1 == 2": "test_a.py::test_x[1 2]",
    "FAIL: test_y (tests.A.test_y)": "test_y (tests.A.test_y)",
    "    --- FAIL: TestZ/sub (0.00s)": "TestZ/sub",
    "  ● cart › totals": "cart › totals",
    " FAIL  a.test.ts > cart > empties": "a.test.ts > cart > empties",
    "(fail) rounds [0.12ms]": "rounds",
    "packages/web test: not ok 1 - paints": "paints",
    "@acme/web:test:   ● cart › fills": "cart › fills",
  };
  const noise = [
    ...["ok 1 - fine", "not ok 3 - later # TODO", "✖ later (0.36ms) # TODO", "✖ failing tests:", "FAILED (failures=1)"],
    ...["Summary of all failing tests", "  ● cart › totals", "Test Suites: 1 failed, 20 passed, 21 total"],
  ];
  assert.deepEqual(namesIn([...noise, ...Object.keys(lines)].join("\r\n")), Object.values(lines));
});

Deno.test("in the real output of deno test, an old failure hides no namesake and no file that does not load", async () => {
  const dir = await Deno.makeTempDir();
  const bad = `Deno.test("good", () => {}); Deno.test("bad one", () => { throw 1; });`;
  const runWith = async (name: string, text: string) => {
    await Deno.writeTextFile(`${dir}/${name}`, text);
    return read((await exec([Deno.execPath(), "test", "--no-config"], { cwd: dir })).stdout, dir);
  };
  try {
    const base = await runWith("a_test.js", bad);
    assert.deepEqual([base.failures, blame(base, base)], [["bad one"], { kind: "old" }]);
    assert.deepEqual(blame(await runWith("b_test.js", bad), base), { kind: "new", names: ["bad one"] });
    assert.deepEqual(blame(await runWith("b_test.js", "throw 1"), base), { kind: "new", names: ["./b_test.js"] });
    await Deno.writeTextFile(`${dir}/a_test.js`, bad.replace("throw 1;", ""));
    assert.deepEqual(blame(await runWith("b_test.js", bad), base), { kind: "new", names: ["bad one (in b_test.js)"] });
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
});

Deno.test("mending one test while breaking its namesake is a new failure, and moving a failing test is not", () => {
  const outputs: Record<string, (file: string) => string> = {
    "a.test.js": (file) => `not ok 1 - adds\n  ---\n  location: '/tree/${file}:1:${file.length}'\n  ...`,
    "a.test.mjs": (file) => `✖ adds (1ms)\nℹ tests 2\n✖ failing tests:\n\ntest at ${file}:3:1\n✖ adds (1ms)`,
    "a.test.jsx": (file) =>
      ["a.test.jsx", "b.test.jsx"].map((each) => `FAIL ${each} (5.1 s)\n  ● ${each === file ? "adds" : "Console"}`)
        .join("\n"),
    "a.test.ts": (file) => `${file}:\n(fail) adds [0.12ms]`,
    "a.rs": (file) => `     Running ${file} (target/debug/deps/x-1f)\ntest adds ... FAILED`,
    "a_spec.rb": (file) => `rspec ./${file}:4 # adds`,
    "a": (folder) => `--- FAIL: adds (0.00s)\nFAIL\nFAIL\t${folder}\t0.002s`,
  };
  const changed = (path: string, patch: string, more = {}): FileDiff[] => [
    { path, patch, status: "modified", added: 1, removed: 1, binary: false, ...more },
  ];
  for (const [a, output] of Object.entries(outputs)) {
    const b = a.replace("a", "b");
    const [now, base] = [read(output(b)), read(output(a))];
    const file = a === "a" ? "a/a_test.go" : a;
    const blames = [
      blame(base, base),
      blame(now, base, changed(file, '-it("adds", wrong)\n+it("adds", right)')),
      blame(now, base, changed(file, '-it("adds", wrong)')),
      blame(now, base, changed(b, "", { oldPath: file, status: "renamed" })),
    ];
    const old = { kind: "old" };
    assert.deepEqual(blames, [old, { kind: "new", names: [`adds (in ${b})`] }, old, old], a);
  }

  // Packages print at once, in any order.
  const [web, api] = ["web", "api"].map((name) => [`${name} test: FAIL ${name}.test.js`, `${name} test:   ● adds`]);
  const mixed = read([web[0], api[0], web[1], api[1]].join("\n"));
  assert.deepEqual(blame(mixed, read([...web, ...api].join("\n"))), { kind: "old" });
  assert.deepEqual(blame(read("api test: not ok 1 - adds"), read("web test: not ok 1 - adds")), {
    kind: "new",
    names: ["adds (in api)"],
  });
});

Deno.test("an old failure stays old when its file is renamed, though the runner names the file", () => {
  for (const line of [(file) => `FAILED ${file}::test_a - assert 0`, (file) => ` FAIL  ${file} > adds`]) {
    const [base, now] = [read(line("tests/old.py")), read(line("tests/unit/new.py"))];
    const kind = (root) =>
      blame(now, base, [{ oldPath: `${root}tests/old.py`, path: `${root}tests/unit/new.py`, status: "renamed" }]).kind;
    assert.deepEqual([kind(""), kind("packages/api/"), blame(now, base).kind], ["old", "old", "new"]);
  }
});

Deno.test("a run that gave up early is no pass, and what it never reached is nobody's fault", () => {
  const uncollected = read("ERROR test_b.py\n!!!!!!!! Interrupted: 1 error during collection !!!!!!!!");
  const unloaded = read("not ok 1 - /tree/a.test.js\n# pass 0");
  const cargo = (...more: string[]) =>
    read([...more, "test a ... FAILED", "error: test failed, to rerun pass `--lib`"].join("\n"));
  const wentOn = read("test a ... FAILED\nerror: test failed, to rerun pass `--lib`\nerror: 1 target failed:");
  const pairs = [
    [uncollected, uncollected],
    [read("FAILED test_a.py::test_a"), uncollected],
    [uncollected, read("FAILED test_a.py::test_a")],
    [unloaded, unloaded],
    [cargo(), cargo()],
    [cargo("test b ... FAILED"), cargo()],
    [wentOn, wentOn],
  ];
  assert.deepEqual(
    pairs.map(([now, base]) => blame(now, base).kind),
    ["unclear", "unclear", "new", "unclear", "unclear", "new", "old"],
  );
});

Deno.test("only what the base commit did not have is blamed on the work", () => {
  const run = (exitCode: number, ...failures: string[]) => ({
    exitCode,
    failures,
    places: [],
    timedOut: exitCode === 124,
    incomplete: false,
  });
  const pairs = [
    [run(1), run(0)],
    [run(1, "a", "b"), run(1, "a")],
    [run(1, "a"), run(1, "a", "b")],
    [run(2), run(1, "a")],
    [run(127), run(127)],
    [run(124), run(1)],
    [run(124), run(124)],
  ];
  assert.deepEqual(pairs.map(([now, base]) => blame(now, base)), [
    { kind: "new", names: [] },
    { kind: "new", names: ["b"] },
    { kind: "old" },
    { kind: "new", names: [] },
    { kind: "unclear" },
    { kind: "new", names: [] },
    { kind: "unclear" },
  ]);
});

Deno.test("deleting, skipping or unplugging tests is found, and moving or editing them is not", () => {
  const file = (path: string, patch: string, status: FileDiff["status"] = "modified") => (
    { path, patch, status, added: 0, removed: 0, binary: false }
  );
  const cases: [FileDiff[], string[]][] = [
    [[file("a.test.ts", '-test("x", f)\n+test.skip("x", f)')], ["skipped tests in a.test.ts"]],
    [[file("tests/test_a.py", "+@pytest.mark.skip")], ["skipped tests in tests/test_a.py"]],
    [[file("a_test.go", "-func TestA(t *testing.T) {")], ["removed a test from a_test.go"]],
    [[file("test.js", "-assert(sum(1, 1) === 2)", "deleted")], ["deleted test.js"]],
    [[file("package.json", '-  "test": "jest",\n+  "test": "true",')], ["changed the test script in package.json"]],
    [[file("package.json", '-  "test": "jest"\n+  "test": "jest",\n+  "x": "y"')], []],
    [[file("a.test.ts", '-it("x", f)', "deleted"), file("b.test.ts", '+it("x", f)', "added")], []],
    [[file("a.test.ts", '-it("x", f)\n+it("y", f)'), file("src/latest.ts", "+skip: true")], []],
  ];
  assert.deepEqual(cases.map(([files]) => tampering(files)), cases.map(([, found]) => found));
});
