import { expect, test } from "vitest";
import { isSensitive } from "../../../src/core/change/sensitive.ts";

const config = { sensitive: ["src/auth/", "*.sql"] };

test.each([
  "package.json",
  "packages/web/Package.JSON",
  "pnpm-lock.yaml",
  "crates/core/Cargo.lock",
  "crates/core/build.rs",
  ".cargo/config.toml",
  "go.mod",
  "requirements.txt",
  "docs/requirements-dev.in",
  "test_requirements.txt",
  "requirements/base.txt",
  "app/build.gradle.kts",
  "gradle/libs.versions.toml",
  "Shop/Shop.csproj",
  "shop.gemspec",
  "makefile",
  "cmake/flags.cmake",
  "Dockerfile.dev",
  "vite.config.mts",
  "src/auth/login.ts",
  "db/migrations/001.sql",
])("%s is sensitive", (path) => {
  expect(isSensitive(path, config)).toBe(true);
});

test.each([
  "README.md",
  "src/package.ts",
  "docs/requirements.md",
  "src/build.ts",
  "src/configure.js",
  "src/button.props.ts",
  "src/author.ts",
  "test/fixtures/notes.txt",
])("%s is not", (path) => {
  expect(isSensitive(path, config)).toBe(false);
});
