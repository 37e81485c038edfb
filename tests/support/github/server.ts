/**
 * A stand-in for GitHub's API, for the real `gh`, which reaches it through its `http_unix_socket` setting. Queries run
 * against the schema that GitHub publishes, so one that GitHub would reject fails here too.
 */
import { programPath, testNeeding } from "../needs.ts";
import { git, writeFiles } from "../repo.ts";
import { Pull, type PullInput } from "./pull.ts";

/** gh knows this as GitHub on the local machine, so nothing could leave it even without the socket. */
export const HOST = "github.localhost";
const TOKEN = "dummy";

export const GH = programPath("gh");

export const testWithGh = testNeeding({ gh: GH });

let loaded;
async function loadSchema() {
  const [{ schema }, { buildClientSchema, graphql }] = await Promise.all([
    import("@octokit/graphql-schema"),
    import("graphql"),
  ]);
  return { graphql, schema: buildClientSchema(schema.json) };
}

export async function startGithub(dir: string) {
  if (!GH) throw new Error("gh is not installed");
  await writeFiles(dir, { "gh/config.yml": `version: "1"\nhttp_unix_socket: ${dir}/gh/socket\n` });
  return new Github(dir, await (loaded ??= loadSchema()));
}

/** It holds acme/app, whose git side is `dir`/origin.git unless `repos` says otherwise. */
export class Github {
  readonly env: Record<string, string>;
  /** Bare repos by owner. */
  readonly repos: Record<string, string>;
  readonly pulls: Pull[] = [];
  readonly permissions: Record<string, string> = { maintainer: "write", reader: "read" };
  /** More fields of the repository, and the logs of jobs that are no pull request's. */
  readonly fields = {};
  readonly logs = new Map<number, string>();
  requests = 0;
  /** While set, this answers every request. */
  outage?: () => Response;
  /** Runs once a mutation has taken effect, before its answer is sent. */
  afterMutation?: () => Promise<void>;
  readonly #engine;
  readonly #server: Deno.HttpServer;

  constructor(dir: string, engine) {
    this.#engine = engine;
    this.repos = { acme: `${dir}/origin.git` };
    this.env = { GH_CONFIG_DIR: `${dir}/gh`, GH_HOST: HOST, GH_TOKEN: TOKEN, WISP_GH_BIN: GH! };
    this.#server = Deno.serve({ path: `${dir}/gh/socket`, onListen() {} }, (request) => this.#answer(request));
  }

  /** GraphQL's primary limit: status 200, an error, and headers that say when it ends. */
  limitUntil(resetMs: number) {
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(resetMs / 1000)) };
    const errors = [{ type: "RATE_LIMITED", message: "API rate limit exceeded for user ID 1." }];
    this.outage = () => Response.json({ errors }, { headers });
  }

  open(input: PullInput) {
    const pull = new Pull(this.pulls.length + 1, input, this.repos.acme, this.repos[input.headOwner]);
    this.pulls.push(pull);
    return pull;
  }

  async [Symbol.asyncDispose]() {
    await this.#server.shutdown();
  }

  async #answer(request: Request) {
    const path = new URL(request.url).pathname;
    const [, job] = /^\/logs\/(\d+)$/.exec(path) ?? [];
    if (this.logs.has(Number(job))) return new Response(this.logs.get(Number(job)));
    if (job) return new Response(this.pulls.at(-1)!.checks(this.pulls.at(-1)!.head)[Number(job)].log ?? "");
    this.requests++;
    if (this.outage) return this.outage();
    if (request.headers.get("authorization") !== `token ${TOKEN}`) {
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    }
    if (path === "/graphql") {
      const { query: source, variables: variableValues } = await request.json();
      const { graphql, schema } = this.#engine;
      const result = await graphql({ schema, source, variableValues, rootValue: this.#root() });
      if (source.startsWith("mutation")) await this.afterMutation?.();
      return Response.json(result);
    }
    const [, login] = /^\/repos\/acme\/app\/collaborators\/([^/]+)\/permission$/.exec(path) ?? [];
    if (this.permissions[login]) return Response.json({ permission: this.permissions[login] });
    const [, logged] = /^\/repos\/acme\/app\/actions\/jobs\/(\d+)\/logs$/.exec(path) ?? [];
    if (logged) return Response.redirect(`http://logs.${HOST}/logs/${logged}`, 302);
    return Response.json({ message: "Not Found" }, { status: 404 });
  }

  #root() {
    const writers = Object.keys(this.permissions).filter((login) => this.permissions[login] === "write");
    const openFrom = (branch) =>
      this.pulls.filter(({ state, input }) => state === "OPEN" && input.headRefName === branch);
    const mutation = (change: (pull: Pull, input) => unknown) => async ({ input }) => {
      const pull = this.pulls[Number(input.pullRequestId.slice("PR_".length)) - 1];
      await change(pull, input);
      return { pullRequest: await pull.node(writers) };
    };
    return {
      repository: ({ owner, name }) => {
        if (`${owner}/${name}` !== "acme/app") {
          throw new Error(`Could not resolve to a Repository with the name '${owner}/${name}'.`);
        }
        return {
          ...this.fields,
          id: "R_1",
          pullRequest: ({ number }) => {
            if (this.pulls[number - 1]) return this.pulls[number - 1].node(writers);
            throw new Error(`Could not resolve to a PullRequest with the number of ${number}.`);
          },
          pullRequests: ({ headRefName }) => ({ nodes: openFrom(headRefName).map((pull) => pull.node(writers)) }),
        };
      },
      createPullRequest: async ({ input }) => {
        const [headRefName, headOwner = "acme"] = input.headRefName.split(":").reverse();
        if (openFrom(headRefName).length) {
          throw new Error(`A pull request already exists for ${headOwner}:${headRefName}.`);
        }
        await git(this.repos[headOwner], "rev-parse", "--verify", `refs/heads/${headRefName}`);
        return { pullRequest: await this.open({ ...input, headRefName, headOwner }).node(writers) };
      },
      updatePullRequest: mutation((pull, { pullRequestId: _, ...changes }) => Object.assign(pull, changes)),
      markPullRequestReadyForReview: mutation((pull) => pull.isDraft = false),
      convertPullRequestToDraft: mutation((pull) => pull.isDraft = true),
      mergePullRequest: mutation(async (pull, { expectedHeadOid, mergeMethod, commitHeadline, commitBody }) => {
        if (mergeMethod !== "SQUASH") throw new Error("Merge commits are not allowed on this repository.");
        if (expectedHeadOid !== (await pull.node(writers)).headRefOid) {
          throw new Error("Head branch was modified. Review and try the merge again.");
        }
        await pull.squash(`${commitHeadline}\n\n${commitBody}`);
      }),
    };
  }
}
