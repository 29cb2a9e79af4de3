const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

/** Runs inside the extension host, on desktop VS Code or in code-server, with the sandbox's project open. */
exports.run = async () => {
  const extension = vscode.extensions.getExtension('waymark.waymark');
  await extension.activate();
  const cwd = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const waymark = (...args) => {
    const options = { cwd, env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, encoding: 'utf8' };
    return JSON.parse(
      execFileSync(process.execPath, [join(extension.extensionPath, 'dist', 'cli.js'), ...args, '--json'], options),
    ).data;
  };

  const registered = await vscode.commands.getCommands();
  for (const { command } of extension.packageJSON.contributes.commands)
    assert.ok(registered.includes(command), `${command} is not registered`);

  await vscode.commands.executeCommand('waymark.turnOn');
  await vscode.commands.executeCommand('waymark.ingest');
  await until('the run to end', () => waymark('status').run?.status === 'done');
  const [{ name, body }] = waymark('list').notes;
  assert.match(body, /Postgres 16/);

  assert.equal(await vscode.commands.executeCommand('waymark.pinNotes', { name }), true);
  assert.equal(waymark('show', name).pinned, true);

  await vscode.commands.executeCommand('waymark.showSource', { name });
  await until('the turn to open', () =>
    vscode.window.tabGroups.activeTabGroup.activeTab?.label.startsWith('Preview: We decided'),
  );
};

async function until(what, check) {
  for (const deadline = Date.now() + 60_000; !check(); await sleep(200))
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}`);
}
