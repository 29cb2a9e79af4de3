import type { ComponentChildren } from 'preact';
import { run } from '../extension-api';
import { ProjectContext } from '../hooks';
import type { WindowState } from '../shared/messages';
import { advise, type FixButton } from '../shared/fixes';
import { Button } from './controls';
import { Empty, Loading } from './status-messages';

interface RequireProjectProps {
  state: WindowState | undefined;
  /** Hides the button, for a pane below one that already shows it. */
  hideButton: boolean;
  children: ComponentChildren;
}

/** Renders a view once there is a project, and until then says what is missing. */
export function RequireProject({ state, hideButton, children }: RequireProjectProps) {
  const missing = (why: string, { label, command, argument }: FixButton) => (
    <Empty>
      <p>{why}</p>
      {!hideButton && (
        <Button look="primary" onPress={() => run(command, argument)}>
          {label}
        </Button>
      )}
    </Empty>
  );
  if (!state) return <Loading />;
  const { trusted, folder, status, ...rest } = state;
  if (!trusted)
    return missing('Waymark reads and stores nothing in Restricted Mode.', {
      label: 'Manage Workspace Trust',
      command: 'workbench.trust.manage',
    });
  if (!folder)
    return missing('Memory belongs to a project, and no folder is open.', {
      label: 'Open Folder',
      command: 'workbench.action.files.openFolder',
    });
  if (!status) {
    if (!rest.problems[0]) return <Loading />;
    const { message, button } = advise(rest.problems[0]);
    return missing(message, button ?? { label: 'Show Log', command: 'waymark.showLog' });
  }
  return (
    <ProjectContext.Provider key={folder.target.cwd} value={{ ...rest, ...folder, status }}>
      {children}
    </ProjectContext.Provider>
  );
}
