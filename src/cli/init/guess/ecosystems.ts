import { go } from "./go.ts";
import type { Ecosystem } from "./guess.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust];
