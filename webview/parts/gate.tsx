import type { ComponentChildren } from 'preact';
import { run } from '../editor';
import { ProjectContext } from '../hooks';
import type { WindowState } from '../shared/messages';
import { advise, type FixButton } from '../shared/fixes';
import { Button } from './controls';
import { Empty, Loading } from './states';

interface GateProps {
  state: WindowState | undefined;
  /** For a pane below one that already offers the button. */
  quiet: boolean;
  children: ComponentChildren;
}

/** Shows a view once there is a project to show, and until then says what is missing. */
export function Gate({ state, quiet, children }: GateProps) {
  const missing = (why: string, { label, command, argument }: FixButton) => (
    <Empty>
      <p>{why}</p>
      {!quiet && (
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
    if (!rest.warnings[0]) return <Loading />;
    const { message, button } = advise(rest.warnings[0]);
    return missing(message, button ?? { label: 'Show Log', command: 'waymark.showLog' });
  }
  return (
    <ProjectContext.Provider key={folder.target.cwd} value={{ ...rest, ...folder, status }}>
      {children}
    </ProjectContext.Provider>
  );
}
