import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step, versionFile } from "./guess.ts";

/** The long-term releases that Temurin still builds. */
const JDKS = [8, 11, 17, 21, 25];
/** Most plugins need this JDK, and it still compiles for Java 8. */
const USUAL_JDK = 17;

const GRADLE_SCRIPTS = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/** The first Gradle that runs on each JDK, from the newest down. */
const GRADLE_SINCE = [
  [17, 7, 3],
  [11, 5, 0],
] as const;

/** Each linter's goal, by the name of its plugin. */
const MAVEN_LINTERS = {
  "spotless-maven-plugin": "spotless:check",
  "fmt-maven-plugin": "fmt:check",
  "maven-checkstyle-plugin": "checkstyle:check",
};

const MAVEN_LEVEL =
  /<(?:maven\.compiler\.(?:release|source|target)|java\.version|release|source|requireJavaVersion>\s*<version)>\[?(?:1\.)?(\d+)/g;
const GRADLE_LEVEL =
  /JavaVersion\.VERSION_(?:1_)?(\d+)|(?:sourceCompatibility|release) *= *['"]?(?:1\.)?(\d+)/g;
const GRADLE_TOOLCHAIN = /(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)|^toolchainVersion=(\d+)/gm;

export const jvm: Ecosystem = { markers: ["pom.xml", ...GRADLE_SCRIPTS], guess };

function guess(project: Folder, root: Folder): Guess {
  // React Native, Flutter and their kin generate this folder, and it does not build by itself.
  if (/(^|\/)android\/$/.test(project.path) && (root.has("package.json") || root.has("pubspec.yaml"))) {
    return { ...NOTHING, name: "Android", coversSubfolders: true };
  }
  // A project that has both builds uses the one whose wrapper it keeps.
  const isMaven = project.has("pom.xml") && (project.has("mvnw") || !project.has("gradlew"));
  return isMaven ? withMaven(project, root) : withGradle(project, root);
}

function withMaven(project: Folder, root: Folder): Guess {
  const pom = project.read("pom.xml").replace(/<!--[^]*?(-->|$)/g, "");
  // A wrapper that was committed on Windows is not executable.
  const maven = `${project.has("mvnw") ? "sh ./mvnw" : "mvn"} --batch-mode --no-transfer-progress`;
  // Without a rule set of the project's, Checkstyle applies Sun's, which hardly any code passes.
  const goals = Object.entries(MAVEN_LINTERS).flatMap(([plugin, goal]) =>
    pom.includes(plugin) && (goal !== "checkstyle:check" || pom.includes("<configLocation>")) ? goal : [],
  );
  return {
    ...NOTHING,
    name: "Java with Maven",
    steps: [javaStep(project, root, [jdkFor(numbersIn(pom, MAVEN_LEVEL), USUAL_JDK)])],
    verify: [...goals, "verify"].map((goal) => `${maven} ${goal}`),
    leaves: ["target/"],
    coversSubfolders: true,
  };
}

function withGradle(project: Folder, root: Folder): Guess {
  const scripts = project.files
    .filter((path) => /\.gradle(\.kts)?$|^gradle\/gradle-daemon-jvm\.properties$/.test(path))
    .slice(0, 50)
    .map((path) => project.read(path))
    .join("\n");
  const wrapper = project.read("gradle/wrapper/gradle-wrapper.properties");
  const [major = Number.POSITIVE_INFINITY, minor = 0] = numbersIn(wrapper, /gradle-(\d+)\.(\d+)/g);
  const [runsOn = 8] =
    GRADLE_SINCE.find(([, first, since]) => major > first || (major === first && minor >= since)) ?? [];
  const toolchains = numbersIn(scripts, GRADLE_TOOLCHAIN);
  // Gradle finds the other JDKs by the variables that the step exports, and runs on the last.
  const main = jdkFor(numbersIn(scripts, GRADLE_LEVEL), runsOn);
  const jdks = [...new Set([...toolchains.filter((version) => version !== main), main])];
  const hasWrapper = project.has("gradlew");
  const install: Step = {
    name: "Set up Gradle",
    uses: ACTIONS.gradle,
    with: { "gradle-version": "current", "cache-disabled": true },
  };
  return {
    ...NOTHING,
    name: "Java with Gradle",
    steps: [javaStep(project, root, jdks), ...(hasWrapper ? [] : [install])],
    // `check` runs the tests and every linter that the build applies. A daemon would end with its command.
    verify: [`${hasWrapper ? "sh ./gradlew" : "gradle"} --no-daemon check`],
    leaves: [".gradle/", "build/"],
    coversSubfolders: true,
  };
}

function javaStep(project: Folder, root: Folder, jdks: readonly number[]): Step {
  const file = versionFile([project, root], [".java-version"], "java");
  const sdkman = /^java=(\d+)/m.exec(project.read(".sdkmanrc") || root.read(".sdkmanrc"))?.[1];
  const version: Step["with"] = file
    ? { "java-version-file": file }
    : { "java-version": sdkman ?? jdks.join("\n") };
  return { name: "Set up Java", uses: ACTIONS.java, with: { distribution: "temurin", ...version } };
}

/** The oldest JDK that compiles for every one of `levels`, and is no older than `least`. */
function jdkFor(levels: readonly number[], least: number): number {
  const highest = levels.reduce((left, right) => Math.max(left, right), least);
  return JDKS.find((version) => version >= highest) ?? highest;
}

function numbersIn(text: string, pattern: RegExp): number[] {
  return [...text.matchAll(pattern)].flatMap(([, ...groups]) => groups.filter(Boolean).map(Number));
}
