import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { listen } from './editor';
import { Library } from './library/library';
import { Panel } from './panel/panel';
import { Gate } from './parts/gate';
import type { Destination, WindowState } from './shared/messages';
import { Trail } from './trail/trail';

const root = document.getElementById('root') ?? document.body;
const { view } = document.body.dataset;
let state: WindowState | undefined;
let destination: Destination | undefined;

function draw() {
  render(
    <Gate state={state} quiet={view === 'library'}>
      {view === 'panel' ? <Panel /> : view === 'trail' ? <Trail /> : <Library destination={destination} />}
    </Gate>,
    root,
  );
}

draw();
listen({
  state(next) {
    if (state?.folder?.target.cwd !== next.folder?.target.cwd) destination = undefined;
    state = next;
    draw();
  },
  go(next) {
    destination = next;
    draw();
  },
});
