import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { afterAll, onTestFinished, type TestContext } from "vitest";
import { inProject } from "../runner/programs.ts";
import { need, PATH } from "../support/need.ts";

const tools = createRequire(inProject("test/tools/package.json"));

/** One real Chromium for a test file. Each call gives a page with no cookies. */
export function sharedChromium() {
  let browser: any;
  afterAll(() => browser?.close());
  return async (context: Pick<TestContext, "skip">) => {
    if (!browser) {
      need(context, "chromium", "--version");
      const candidates = PATH.split(delimiter).map((folder) => join(folder, "chromium"));
      const launch = {
        executablePath: candidates.find(existsSync),
        args: ["--disable-gpu", "--disable-quic"],
      };
      browser = await tools("playwright-core").chromium.launch(launch);
    }
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(120_000);
    onTestFinished(() => page.close());
    return page;
  };
}

/** Whatever axe finds, of any impact. The page's policy does not apply to what a debugger evaluates. */
export async function axeFindings(page: any, rules?: string[]): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window")))
    await page.evaluate(readFileSync(tools.resolve("axe-core/axe.min.js"), "utf8"));
  const options = { resultTypes: ["violations"], ...(rules && { runOnly: rules }) };
  const violations = await page.evaluate(
    `axe.run(${JSON.stringify(options)}).then((result) => result.violations)`,
  );
  return violations.map(({ id, impact, nodes }: any) => `${impact} ${id}: ${nodes[0].html}`);
}
