import type { ComponentChildren } from 'preact';
import { run } from '../editor';
import { ProjectContext } from '../hooks';
import type { ViewCommand, WindowState } from '../shared/messages';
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
  const missing = (why: string, label: string, command: ViewCommand) => (
    <Empty>
      <p>{why}</p>
      {!quiet && (
        <Button look="primary" onPress={() => run(command)}>
          {label}
        </Button>
      )}
    </Empty>
  );
  if (!state) return <Loading />;
  const { trusted, folder, status, ...rest } = state;
  if (!trusted)
    return missing(
      'Waymark reads and stores nothing in Restricted Mode.',
      'Manage Workspace Trust',
      'workbench.trust.manage',
    );
  if (!folder)
    return missing(
      'Memory belongs to a project, and no folder is open.',
      'Open Folder',
      'workbench.action.files.openFolder',
    );
  if (!status) return rest.warnings[0] ? missing(rest.warnings[0], 'Show Log', 'waymark.showLog') : <Loading />;
  return (
    <ProjectContext.Provider key={folder.target.cwd} value={{ ...rest, ...folder, status }}>
      {children}
    </ProjectContext.Provider>
  );
}
