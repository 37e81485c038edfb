import * as z from "zod";
import { GOALS, TIERS } from "./auto.ts";

export const autoSettings = {
  autoExclude: z.array(z.string().min(1)).default([]).describe('What Auto never picks: ["codex", "claude:haiku"]'),
  autoTiers: z.record(z.string().min(1), z.enum(TIERS)).default({}).describe('Your own tiers: {"sonnet": "frontier"}'),
  autoTests: z.boolean().default(true).describe("Auto runs the project's tests after a run"),
  autoTestSeconds: z.number().min(1).max(86_400).default(600).describe("How long one run of the tests may take"),
  autoBaseline: z.boolean().default(true).describe("Auto tells new failures from those on the base commit"),
  autoRepairs: z.int().min(0).max(2).default(1).describe("How many times new failures go back to the same agent"),
  autoHandOver: z.boolean().default(true).describe("Auto hands a failed task to a stronger model"),
  autoBestOfTwo: z.boolean().default(false).describe("For Best, run two candidates at once and label one Pick"),
};

export const explainSchema = z.strictObject({
  prompt: z.string().regex(/\S/, "must not be empty"),
  goal: z.enum(GOALS).optional().describe("Without it, the default of the project at cwd, or else yours"),
  cwd: z.string().min(1).optional(),
  env: z.record(z.string(), z.string()).optional().describe("The environment to look for harnesses in"),
});

export const ratingSchema = z.strictObject({
  verdict: z.enum(["up", "down"]),
  note: z.string().trim().min(1).max(2000).optional(),
});

export type ExplainRequest = z.input<typeof explainSchema>;
