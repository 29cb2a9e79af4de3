import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { Conversation } from './conversation/conversation';
import { listen, type Order } from './editor';
import { History } from './history/history';
import { Library } from './library/library';
import { Panel } from './panel/panel';
import { Gate } from './parts/gate';
import type { WindowState } from './shared/messages';
import { Trail } from './trail/trail';

const root = document.getElementById('root') ?? document.body;
const { view } = document.body.dataset;
let state: WindowState | undefined;
let order: Order | undefined;

function content() {
  if (view === 'panel') return <Panel />;
  if (view === 'trail') return <Trail />;
  if (view === 'history') return <History renaming={order?.type === 'rename' ? order : undefined} />;
  if (view === 'conversation') return order?.type === 'visit' && <Conversation visit={order.visit} />;
  return <Library destination={order?.type === 'go' ? order.destination : undefined} />;
}

function draw() {
  render(
    <Gate state={state} quiet={view === 'library'}>
      {content()}
    </Gate>,
    root,
  );
}

draw();
listen({
  state(next) {
    if (order?.type !== 'visit' && state?.folder?.target.cwd !== next.folder?.target.cwd) order = undefined;
    state = next;
    draw();
  },
  go(next) {
    order = next;
    draw();
  },
});
