const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|e2e|testdata|cypress|__(?:tests|snapshots|mocks)__|[\w-]+[._-]tests?)\//i;

/** The names by which test runners find their files. */
const TEST_NAMES = [
  /[._-](?:test|spec|cy|e2e)(?:-d)?\.[cm]?[jt]sx?$/,
  /^test\.[cm]?[jt]sx?$/,
  /^test[_-].*\.(?:py|rb|sh|bash|[cm]?js)$/,
  /[._-](?:tests?|spec)\.(?:py|go|rs|rb|sh|bash|exs)$/,
  /^(?:tests?\.(?:py|rs|sh)|conftest\.py)$/,
  /(?:^Test[A-Z]\w*|Tests?|TestCase|IT|Spec)\.(?:java|kt|scala|groovy|cs|php|swift)$/,
  /\.(?:bats|feature|snap)$/,
];

export function hasTestName(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return TEST_NAMES.some((pattern) => pattern.test(name));
}

export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || hasTestName(path);
}
