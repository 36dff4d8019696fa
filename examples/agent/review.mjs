import { BUG, findBug, isAboutBug } from "./bug.mjs";
import { findLine } from "./workspace.mjs";

export async function review(context, workspace) {
  const { axes, plan, change, openFindings, otherFindings } = context;
  const line = await findBug(workspace);
  const isForThisReview =
    plan !== null && axes.includes("correctness") && change.files.some(({ path }) => path === BUG.path);
  const isKnown = [...openFindings, ...otherFindings].some(isAboutBug);
  return verdict(line && isForThisReview && !isKnown ? [{ ...BUG, line }] : [], openFindings, line);
}

export async function audit({ criteria, verification, openFindings }, workspace) {
  const evidence = await Promise.all(criteria.map((criterion) => weigh(criterion, verification, workspace)));
  return { ...verdict([], openFindings, await findBug(workspace)), evidence };
}

function verdict(findings, openFindings, bugLine) {
  const judgements = openFindings.map((finding) => ({ id: finding.id, ...judge(finding, bugLine) }));
  const isClean = findings.length === 0 && judgements.every((judgement) => judgement.verdict !== "open");
  return {
    vote: isClean ? "ACCEPT" : "REVISE",
    summary: isClean
      ? "The scripted review found nothing to change."
      : "The scripted review has a finding open.",
    strengths: [],
    deviations: [],
    findings,
    judgements,
  };
}

function judge(finding, bugLine) {
  if (isAboutBug(finding)) {
    return bugLine
      ? { verdict: "open", reason: `Line ${bugLine} still adds to a string.` }
      : { verdict: "fixed", reason: "The whole part is no longer added as a string." };
  }
  return finding.answer?.outcome === "disputed"
    ? { verdict: "dispute-accepted", reason: "This reviewer is scripted, and accepts every dispute." }
    : { verdict: "open", reason: "This reviewer is scripted, and cannot tell whether that is mended." };
}

/** Proven by a passing run of the criterion's own command, or of the suite that holds its test file. */
async function weigh({ id, command }, verification, workspace) {
  const testFile = command.split(" ").at(-1);
  const passed = verification.filter(({ stage, exitCode }) => stage !== "proof-base" && exitCode === 0);
  const run = [command, "node --test"].find((wanted) => passed.some((ran) => ran.command === wanted));
  if (!run) return { criterion: id, isProven: false, evidence: `No passing run covers \`${command}\`.` };
  const line = await findLine(workspace, testFile, /\bassert\./);
  return line
    ? {
        criterion: id,
        isProven: true,
        evidence: `\`${run}\` exited 0. Its assertions start at ${testFile}:${line}.`,
      }
    : { criterion: id, isProven: false, evidence: `${testFile} is missing, or asserts nothing.` };
}
