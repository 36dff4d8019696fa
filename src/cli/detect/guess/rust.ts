import type { Ecosystem, Folder, Guess, Step } from "./guess.ts";

export const rust: Ecosystem = { markers: ["Cargo.toml"], guess };

function guess(project: Folder, root: Folder): Guess {
  const locked = project.has("Cargo.lock") ? " --locked" : "";
  return {
    name: "Rust",
    steps: [rustStep(project, root)],
    setup: [`cargo fetch${locked}`],
    verify: [`cargo test --workspace${locked}`],
    leaves: ["target/"],
    notes: [],
    coversSubfolders: true,
  };
}

/** GitHub's runners have rustup. Commands cannot write to its folder, so they could not install a toolchain. */
function rustStep(project: Folder, root: Folder): Step {
  const name = "Set up Rust";
  const pinning = [project, root].find((dir) => dir.has("rust-toolchain.toml") || dir.has("rust-toolchain"));
  if (!pinning) return { name, run: "rustup default stable" };
  // With no toolchain named, rustup installs the one that the rust-toolchain file asks for.
  const run = "rustup toolchain install --no-self-update";
  return pinning.path ? { name, run, "working-directory": pinning.path } : { name, run };
}
