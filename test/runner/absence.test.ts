import { expect, test } from "vitest";
import { lacksEntryPoint } from "../../src/runner/services/absence.ts";

test.for([
  ["node server.js", "Error: Cannot find module '/work/server.js'", true],
  ["npm start", 'npm error Missing script: "start"', true],
  [
    "npm start",
    "> shop@1.0.0 start\n> node src/web.js\n\nError: Cannot find module '/work/src/web.js'",
    true,
  ],
  ["python3 app.py", "python3: can't open file '/work/app.py': [Errno 2] No such file or directory", true],
  ["python3 -m shop", "/usr/bin/python3: No module named shop", true],
  ["uvicorn shop:app", "bash: line 1: uvicorn: command not found", true],
  ["make serve", "make: *** No rule to make target 'serve'.  Stop.", true],
  ["go run ./cmd/web", "stat /work/cmd/web: directory not found", true],
  ["node server.js", "Error: Cannot find module 'express'\nRequire stack:\n- /work/server.js", false],
  [
    "node server.js",
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'express' imported from /work/server.js",
    false,
  ],
  ["bun server.ts", "error: Cannot find module './routes' from '/work/server.ts'", false],
  ["php web.php", "Warning: require(a.php): No such file or directory in /work/web.php on line 2", false],
  ["python3 app.py", "python3: No module named flask", false],
  ["python3 -m shop", "FileNotFoundError: [Errno 2] No such file or directory: '/etc/shop/key.pem'", false],
  ["npm start", "npm error code ENOENT: no such file or directory, open 'settings.json'", false],
  ["node server.js", "/work/server.js:3\nError: connect ECONNREFUSED 127.0.0.1:5432", false],
] as const)("%s, which says %j, is yet to be written: %s", ([command, output, expected]) => {
  expect(lacksEntryPoint(command, output)).toBe(expected);
});
