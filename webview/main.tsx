import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { Conversation } from './conversation/conversation';
import { listen, type Navigation } from './extension-api';
import { History } from './history/history';
import { Library } from './library/library';
import { Panel } from './panel/panel';
import { RequireProject } from './components/require-project';
import type { WindowState } from './shared/messages';
import { Trail } from './trail/trail';

const root = document.getElementById('root') ?? document.body;
const { view } = document.body.dataset;
let state: WindowState | undefined;
let navigation: Navigation | undefined;

function content() {
  if (view === 'panel') return <Panel />;
  if (view === 'trail') return <Trail />;
  if (view === 'history') return <History renaming={navigation?.type === 'rename' ? navigation : undefined} />;
  if (view === 'conversation')
    return (
      navigation?.type === 'visit' && (
        <Conversation key={navigation.visit.cwd + navigation.visit.conversation} visit={navigation.visit} />
      )
    );
  return <Library destination={navigation?.type === 'go' ? navigation.destination : undefined} />;
}

function draw() {
  render(
    <RequireProject state={state} hideButton={view === 'library'}>
      {content()}
    </RequireProject>,
    root,
  );
}

draw();
listen({
  state(next) {
    if (navigation?.type !== 'visit' && state?.folder?.target.cwd !== next.folder?.target.cwd) navigation = undefined;
    state = next;
    draw();
  },
  navigate(next) {
    navigation = next;
    draw();
  },
});
