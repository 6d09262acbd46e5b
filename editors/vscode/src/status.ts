// The item in the status bar.
import type * as vscode from 'vscode';

/** The parameters of the server's `darn/status`. */
export interface Status {
  state: 'idle' | 'running' | 'passing' | 'failing' | 'fixes' | 'waiting' | 'error';
  failing: number;
  fixes: number;
  message: string;
}

interface Look {
  text: string;
  command: string;
  action: string;
}

const RUN = { command: 'darn.fix', action: 'run' };
const LIST = { command: 'workbench.actions.view.problems', action: 'list them' };

function lookOf(status: Status): Look {
  const fixes = status.fixes === 1 ? '1 fix' : `${status.fixes} fixes`;
  switch (status.state) {
    case 'running':
      return {
        text: `$(sync~spin) darn: ${status.fixes > 0 ? fixes : 'running'} $(debug-stop)`,
        command: 'darn.stop',
        action: 'stop',
      };
    case 'fixes':
      return { text: `$(lightbulb) darn: ${fixes}`, ...LIST };
    case 'failing':
      return { text: `$(error) darn: ${status.failing} failing`, ...LIST };
    case 'passing':
      return { text: '$(check) darn: passing', ...RUN };
    case 'waiting':
      return { text: '$(ellipsis) darn: waiting', ...RUN };
    case 'error':
      return { text: '$(warning) darn: cannot run', ...RUN };
    case 'idle':
      return { text: '$(play) darn', ...RUN };
  }
}

/** With no status, the server is not running. */
export function show(item: vscode.StatusBarItem, status: Status | undefined): void {
  const look = status
    ? lookOf(status)
    : { text: '$(circle-slash) darn: off', command: 'darn.restart', action: 'start it' };
  item.text = look.text;
  item.command = look.command;
  item.tooltip = `${status?.message ?? 'The server is not running.'}\n\nClick to ${look.action}.`;
  item.show();
}
