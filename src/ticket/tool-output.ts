/** What only tools write. Names that people use too, such as `build/`, `coverage/` and `*.log`, are not here. */

export const TOOL_FOLDER =
  /(^|\/)(node_modules|__pycache__|\.?venv|\.(tox|nox|gradle|next|turbo|cache|hypothesis|nyc_output|\w+_cache)|[^/]+\.egg-info)\//;
const TOOL_FILE = /(\.(py[co]|[oad]|so|class|map|tsbuildinfo|coverage)|cache)$/;

export function isToolOutput(path: string): boolean {
  return TOOL_FOLDER.test(path) || TOOL_FILE.test(path);
}
