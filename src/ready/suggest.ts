import { namesIn, readSmall } from "../git/disk.ts";
import type { CommandName } from "../protocol/ready.ts";

export type Suggestions = Partial<Record<CommandName, { text: string; file: string }>>;

interface Ecosystem {
  file: string;
  setup?: string;
  test?: string;
  /** What runs a script of package.json. */
  runner?: string;
  /** Of each family only the first that the project has is used. */
  family: string;
}

const VENV = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt";

const ECOSYSTEMS: Ecosystem[] = [
  { family: "js", file: "pnpm-lock.yaml", setup: "pnpm install --frozen-lockfile", runner: "pnpm" },
  { family: "js", file: "bun.lock", setup: "bun install --frozen-lockfile", runner: "bun run" },
  { family: "js", file: "bun.lockb", setup: "bun install --frozen-lockfile", runner: "bun run" },
  { family: "js", file: ".yarnrc.yml", setup: "yarn install --immutable", runner: "yarn" },
  { family: "js", file: "yarn.lock", setup: "yarn install --frozen-lockfile", runner: "yarn" },
  { family: "js", file: "package-lock.json", setup: "npm ci", runner: "npm run" },
  { family: "js", file: "deno.lock", setup: "deno install --frozen", runner: "deno task" },
  { family: "js", file: "deno.json", runner: "deno task" },
  { family: "js", file: "package.json", runner: "npm run" },
  { family: "python", file: "uv.lock", setup: "uv sync --frozen", test: "uv run pytest" },
  { family: "python", file: "poetry.lock", setup: "poetry install", test: "poetry run pytest" },
  { family: "python", file: "Pipfile.lock", setup: "pipenv sync --dev", test: "pipenv run pytest" },
  { family: "python", file: "requirements.txt", setup: VENV, test: ".venv/bin/pytest" },
  { family: "rust", file: "Cargo.lock", setup: "cargo fetch --locked", test: "cargo test" },
  { family: "rust", file: "Cargo.toml", test: "cargo test" },
  { family: "go", file: "go.sum", setup: "go mod download", test: "go test ./..." },
  { family: "go", file: "go.mod", test: "go test ./..." },
  { family: "ruby", file: "Gemfile.lock", setup: "bundle install" },
  { family: "php", file: "composer.lock", setup: "composer install" },
  { family: "elixir", file: "mix.lock", setup: "mix deps.get", test: "mix test" },
];

/** What the lockfiles and manifests at the top of `dir` call for. */
export function suggestCommands(dir: string): Suggestions {
  const names = new Set(namesIn(dir));
  const present = ECOSYSTEMS.filter(({ file }) => names.has(file));
  const used = present.filter((each) => present.find(({ family }) => family === each.family) === each);
  const found: Suggestions = {};

  const installs = used.filter(({ setup }) => setup);
  if (installs.length > 0) {
    const file = installs.map(({ file }) => file).join(", ");
    found.setup = { text: installs.map(({ setup }) => setup).join(" && "), file };
  }
  const runner = used.find((each) => each.runner)?.runner;
  if (runner) Object.assign(found, fromScripts(dir, runner));
  // A Python lockfile says nothing of how the tests run, unless it names pytest.
  const tested = used.find(({ test, file }) =>
    test && (!test.includes("pytest") || readSmall(`${dir}/${file}`)?.includes("pytest"))
  );
  if (tested) found.test ??= { text: tested.test!, file: tested.file };
  if (names.has("Makefile") && /^test *:/m.test(readSmall(`${dir}/Makefile`) ?? "")) {
    found.test ??= { text: "make test", file: "Makefile" };
  }
  if (runner === "deno task" && [...names].some((name) => /^tests?$|(^|[._])test\.[jt]sx?$/.test(name))) {
    found.test ??= { text: "deno test", file: "deno.json" };
  }
  // A lockfile's tool has an environment of its own, which the Python on the PATH knows nothing of.
  const isLocked = used.some(({ family, file }) => family === "python" && file.endsWith(".lock"));
  return found.test || isLocked ? found : { ...found, ...plainPytest(dir, names) };
}

function plainPytest(dir: string, names: Set<string>): Suggestions {
  const file = ["pytest.ini", "pyproject.toml"].find((name) => names.has(name));
  if (!file) return {};
  const isConfigured = file === "pytest.ini" || /^\s*\[tool\.pytest\b/m.test(readSmall(`${dir}/${file}`) ?? "");
  const holdsPython = (folder: string): boolean =>
    names.has(folder) && namesIn(`${dir}/${folder}`).some((name) => name.endsWith(".py"));
  if (!isConfigured && !["tests", "test"].some(holdsPython)) return {};
  // An editable install leads to the user's checkout, so the worktree's code must come first. `-m` adds its top.
  return { test: { text: `${names.has("src") ? "PYTHONPATH=src " : ""}python3 -m pytest`, file } };
}

function fromScripts(dir: string, runner: string): Suggestions {
  const [file, field] = runner === "deno task" ? ["deno.json", "tasks"] : ["package.json", "scripts"];
  let scripts: Record<string, unknown>;
  try {
    scripts = JSON.parse(readSmall(`${dir}/${file}`) ?? "{}")[field] ?? {};
  } catch {
    return {};
  }
  const found: Suggestions = {};
  // `npm init` writes a test script that only fails.
  if (scripts.test && !String(scripts.test).includes("no test specified")) {
    found.test = { text: runner === "npm run" ? "npm test" : `${runner} test`, file };
  }
  const start = ["dev", "start"].find((name) => scripts[name]);
  if (start) {
    // These ignore $PORT.
    const needsFlag = /^(vite|astro dev|ng serve)\b[^&|;]*$/.test(String(scripts[start]));
    const flag = needsFlag ? `${runner === "npm run" ? " --" : ""} --port $PORT` : "";
    found.run = { text: `${runner} ${start}${flag}`, file };
  }
  return found;
}

/** Whether `setup` is made of nothing but installs whose result follows from manifests and lockfiles. */
export function onlyInstalls(setup: string): boolean {
  const known = ECOSYSTEMS.filter(({ family }) => ["js", "rust", "go"].includes(family));
  return setup.split(" && ").every((part) => known.some((each) => each.setup === part));
}
