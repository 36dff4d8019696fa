import { ACTIONS } from "./actions.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step, versionFile } from "./guess.ts";

const DEFAULT_RUBY = "3.4";

export const ruby: Ecosystem = { markers: ["Gemfile"], guess };

function guess(project: Folder, root: Folder): Guess {
  const declared = ["Gemfile", ...project.files.filter((path) => /^[^/]+\.gemspec$/.test(path))]
    .map((path) => project.read(path).replace(/#.*/g, ""))
    .join("\n");
  const has = (gem: string): boolean => new RegExp(`(gem|dependency)[ (]+["']${gem}["']`).test(declared);
  const test = testOf(project, has);
  const linter = has("standard")
    ? "standardrb"
    : has("rubocop[\\w-]*") && project.has(".rubocop.yml") && "rubocop";
  return {
    ...NOTHING,
    name: "Ruby",
    steps: [rubyStep(project, root, declared)],
    setup: ["bundle install"],
    // A Gemfile with no tests is usually there for a site or a release tool.
    verify: test ? [...(linter ? [linter] : []), test].map((command) => `bundle exec ${command}`) : [],
    leaves: project.has("Gemfile.lock") ? [] : ["Gemfile.lock"],
    coversSubfolders: test !== undefined,
  };
}

function testOf(project: Folder, has: (gem: string) => boolean): string | undefined {
  const any = (pattern: RegExp): boolean => project.files.some((path) => pattern.test(path));
  if (any(/^spec\/.*_spec\.rb$/) && (has("rspec[\\w-]*") || project.has(".rspec"))) return "rspec";
  if (!any(/^(test|spec)\/.*\.rb$/)) return undefined;
  if (project.has("bin/rails")) return "rails test";
  const rakefile = project.read("Rakefile");
  if (rakefile === "") {
    return `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }'`;
  }
  return /TestTask\.(new|create)( do| *\{|$|[ (]+[:"']test\b)|task[ (]+(:test\b|test:|["']test["'])/m.test(
    rakefile,
  )
    ? "rake test"
    : "rake";
}

function rubyStep(project: Folder, root: Folder, declared: string): Step {
  const file = versionFile([project, root], [".ruby-version"], "ruby");
  const pinned = /^ruby[ (]+["'](\d+\.\d+(?:\.\d+)?)["']/m.exec(declared)?.[1];
  // The action takes a version file only by its name, in its working directory.
  const [, folder = "", name] = /^(.*\/)?(.+)$/.exec(file ?? "") ?? [];
  return {
    name: "Set up Ruby",
    uses: ACTIONS.ruby,
    with: { "ruby-version": name ?? pinned ?? DEFAULT_RUBY, ...(folder && { "working-directory": folder }) },
  };
}
