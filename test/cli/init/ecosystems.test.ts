import { expect, test } from "vitest";
import { ECOSYSTEMS } from "../../../src/cli/detect/guess/ecosystems.ts";
import { isMarker } from "../../../src/cli/detect/guess/guess.ts";
import { needsOf, submodulesOf } from "../../../src/cli/detect/guess/needs.ts";

type Tree = Record<string, string>;

const folder = (tree: Tree, path = "") => ({
  path,
  files: Object.keys(tree),
  has: (file: string) => file in tree,
  read: (file: string) => tree[file] ?? "",
});

function guess(tree: Tree, path = "", root = tree) {
  const ecosystem = ECOSYSTEMS.find((one) => Object.keys(tree).some((file) => isMarker(one, file)));
  return ecosystem?.guess(folder(tree, path), folder(root));
}

const MAVEN = "--batch-mode --no-transfer-progress";
const COMPOSER = "composer install --no-interaction --no-progress";
const composer = (fields: object) => ({ "composer.json": JSON.stringify(fields) });
const wrapper = (version: string) => ({
  gradlew: "",
  "gradle/wrapper/gradle-wrapper.properties": `distributionUrl=gradle-${version}-bin.zip`,
});
const testProject = (targets: string) =>
  `<TargetFrameworks>${targets}</TargetFrameworks><PackageReference Include="xunit" />`;

test.for<[string, Tree, string[], string[]]>([
  [
    "Maven",
    { "pom.xml": "maven-checkstyle-plugin <!-- spotless-maven-plugin -->" },
    [],
    [`mvn ${MAVEN} verify`],
  ],
  [
    "Maven's wrapper and a linter",
    { "pom.xml": "spotless-maven-plugin", mvnw: "", gradlew: "" },
    [],
    [`sh ./mvnw ${MAVEN} spotless:check`, `sh ./mvnw ${MAVEN} verify`],
  ],
  ["Gradle", { "build.gradle": "" }, [], ["gradle --no-daemon check"]],
  ["Gradle's wrapper", { "pom.xml": "", ...wrapper("8.1") }, [], ["sh ./gradlew --no-daemon check"]],
  [
    "RSpec and RuboCop",
    { Gemfile: 'gem "rspec-rails"\ngem "rubocop"', ".rubocop.yml": "", "spec/cart_spec.rb": "" },
    ["bundle install"],
    ["bundle exec rubocop", "bundle exec rspec"],
  ],
  [
    "Rake and Standard",
    {
      Gemfile: 'gemspec\n# gem "rspec"',
      "shop.gemspec": "spec.add_development_dependency('standard')",
      Rakefile: "Rake::TestTask.new do |task|",
      "test/test_cart.rb": "",
    },
    ["bundle install"],
    ["bundle exec standardrb", "bundle exec rake test"],
  ],
  [
    "Rake with tests under another name",
    { Gemfile: "", Rakefile: "Rake::TestTask.new(:unit)", "test/cart_test.rb": "" },
    ["bundle install"],
    ["bundle exec rake"],
  ],
  [
    "Rails",
    { Gemfile: "", "bin/rails": "", "test/cart_test.rb": "" },
    ["bundle install"],
    ["bundle exec rails test"],
  ],
  ["a Gemfile for a site", { Gemfile: 'gem "jekyll"\ngem "standard"' }, ["bundle install"], []],
  [
    "PHPUnit, and only the linter that is configured",
    {
      ...composer({ "require-dev": { "phpunit/phpunit": "11", "phpstan/phpstan": "2", "vimeo/psalm": "6" } }),
      "phpstan.neon.dist": "",
    },
    [COMPOSER],
    ["vendor/bin/phpstan analyse --no-progress", "vendor/bin/phpunit"],
  ],
  [
    "Composer's own script",
    composer({ scripts: { test: ["@php tests.php"] } }),
    [COMPOSER],
    ["composer test"],
  ],
  [
    "a folder of programs that would add to a command",
    composer({ config: { "bin-dir": "a; echo" }, "require-dev": { "pestphp/pest": "3" } }),
    [COMPOSER],
    ["vendor/bin/pest"],
  ],
  ["a broken composer.json", { "composer.json": "{" }, [], []],
  [
    "a solution whose tests also target .NET Framework",
    { "Shop.Docs.sln": "", "Shop.sln": "", "test/Cart.csproj": testProject("net48;net8.0;net10.0") },
    ["dotnet restore Shop.sln"],
    ["dotnet build Shop.sln --no-restore", "dotnet test Shop.sln --no-build --framework net10.0"],
  ],
  [
    "Microsoft.Testing.Platform and local tools",
    {
      "Shop.csproj": testProject("net10.0"),
      "global.json": '{ "test": { "runner": "Microsoft.Testing.Platform" } }',
      ".config/dotnet-tools.json": '{ "tools": { "csharpier": { "version": "1.0.1" } } }',
    },
    ["dotnet tool restore", "dotnet restore Shop.csproj"],
    [
      "dotnet csharpier check .",
      "dotnet build Shop.csproj --no-restore",
      "dotnet test --project Shop.csproj --no-build",
    ],
  ],
])("the commands for %s", ([, tree, setup, verify]) => {
  expect(guess(tree)).toMatchObject({ setup, verify });
});

test("a solution whose name would add to a command is no project", () => {
  expect(guess({ "a; echo.sln": "" })).toBeUndefined();
});

test("the Android half of a React Native app is not built", () => {
  expect(guess({ "build.gradle": "" }, "android/", { "package.json": "" })?.verify).toEqual([]);
});

test.for<[Tree, object]>([
  [{ "pom.xml": "<maven.compiler.source>1.8<" }, { "java-version": "17", distribution: "temurin" }],
  [{ "pom.xml": "<release>8</release><java.version>19<" }, { "java-version": "21" }],
  [{ "pom.xml": "", ".java-version": "11" }, { "java-version-file": ".java-version" }],
  [{ "pom.xml": "", ".sdkmanrc": "java=21.0.2-tem" }, { "java-version": "21" }],
  [{ "build.gradle": "", ...wrapper("6.9") }, { "java-version": "11" }],
  [{ "build.gradle.kts": "jvmToolchain(8)", ...wrapper("9.0") }, { "java-version": "8\n17" }],
  [{ Gemfile: 'ruby "3.2.2"' }, { "ruby-version": "3.2.2" }],
  [{ Gemfile: "", ".ruby-version": "3.3.0" }, { "ruby-version": ".ruby-version" }],
  [
    composer({ require: { php: "^7.4 || ^8.0", "ext-intl": "*" } }),
    { "php-version": "8.4", extensions: "intl" },
  ],
  [composer({ require: { php: "^7.2" } }), { "php-version": "7.2" }],
  [composer({ require: { php: "~8.1.0 || ~8.2.0" } }), { "php-version": "8.2" }],
  [composer({ require: { php: ">=8.5" } }), { "php-version": "8.5" }],
  [{ "Shop.csproj": testProject("net10.0;netstandard2.0;net8.0") }, { "dotnet-version": "8.0.x\n10.0.x" }],
  [{ "Shop.sln": "", "global.json": '{ "sdk": {} }' }, { "global-json-file": "global.json" }],
])("the toolchain for %j", ([tree, inputs]) => {
  expect(guess(tree)?.steps[0]?.with).toMatchObject(inputs);
});

const MODULES = '[submodule "core"]\r\n\tpath = libs/core\r\n\turl = ../core.git\r\n';

test.for<[Tree, object]>([
  [{ ".gitmodules": MODULES, "libs/core": "" }, { submodules: true }],
  [{ ".gitmodules": MODULES }, {}],
  [{ "assets/.gitattributes": "*.png filter=lfs diff=lfs" }, { lfs: true }],
  [{ ".gitattributes": "# *.png filter=lfs" }, {}],
  [{ "pyproject.toml": 'requires = ["hatchling", "hatch-vcs"]' }, { history: "full" }],
  [{ "setup.py": "setup(use_scm_version=True)" }, { history: "full" }],
  [{ "examples/a/setup.py": "setup(use_scm_version=True)" }, {}],
  [{ "Directory.Build.props": '<PackageReference Include="MinVer" />' }, { history: "full" }],
  [{ "build.gradle.kts": 'id("pl.allegro.tech.build.axion-release")' }, { history: "full" }],
])("the checkout for %j", ([tree, checkout]) => {
  expect(needsOf(folder(tree)).checkout).toEqual(checkout);
});

test("a submodule's address is read past CRLF", () => {
  expect(submodulesOf(folder({ ".gitmodules": MODULES, "libs/core": "" }))).toEqual(["../core.git"]);
});

test.for<[Tree, string | undefined]>([
  [{ "api/package.json": '{ "@testcontainers/redis": "11" }' }, "api/package.json has @testcontainers/redis"],
  [{ "package.json": '{ "keywords": ["testcontainers"] }' }, undefined],
  [{ "pom.xml": "<groupId>org.testcontainers</groupId>" }, "pom.xml has org.testcontainers"],
  [{ "go.mod": "github.com/ory/dockertest/v3 v3.1.0" }, "go.mod has ory/dockertest"],
  [{ "go.mod": "github.com/ory/dockertest/v3 v3.1.0 // indirect" }, undefined],
  [{ Dockerfile: "FROM scratch" }, undefined],
])("why %j needs Docker", ([tree, reason]) => {
  expect(needsOf(folder(tree))).toMatchObject({ reasons: { docker: reason } });
});
