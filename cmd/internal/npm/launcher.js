#!/usr/bin/env node
// Runs the convo program for this platform, which npm installs as an optional dependency.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { name, optionalDependencies } = require("./package.json");

const onWindows = process.platform === "win32";
const signals = ["SIGINT", "SIGTERM", "SIGHUP", onWindows ? "SIGBREAK" : "SIGQUIT"];

// The code with which convo itself reports a failure.
const exitFailed = 1;

function fail(message) {
  console.error(`convo: ${message}`);
  process.exit(exitFailed);
}

function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const dependency = `${name}-${platform}`;
  if (!(dependency in optionalDependencies)) {
    const platforms = Object.keys(optionalDependencies).map((other) => other.slice(name.length + 1));
    fail(`there is no build for ${platform}, only for ${platforms.join(", ")}; build it from source with Go`);
  }
  try {
    return require.resolve(`${dependency}/${onWindows ? "convo.exe" : "convo"}`);
  } catch {
    fail(`the package ${dependency} is missing; install ${name} again on this machine, with --include=optional`);
  }
}

// The listeners come first, so that no signal can end the launcher and leave the program running.
// On Windows the console tells the program itself, and kill would end it before it could tidy up.
for (const signal of signals) {
  process.on(signal, () => onWindows || child.kill(signal));
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start the program: ${error.message}`));
child.on("exit", (code, signal) => {
  // Node ignores some signals, such as SIGPIPE. For those, the exit code is the one that a shell reports.
  process.exitCode = code ?? 128 + constants.signals[signal];
  if (signals.includes(signal)) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
