import { dotnet } from "./dotnet.ts";
import { go } from "./go.ts";
import type { Ecosystem } from "./guess.ts";
import { jvm } from "./jvm.ts";
import { node } from "./node.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";

export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust, jvm, ruby, dotnet, php];
