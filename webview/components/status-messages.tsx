import type { ComponentChildren } from 'preact';

import { run } from '../extension-api';
import { useProject } from '../hooks';
import { advise } from '../shared/fixes';
import type { EditorProblem } from '../shared/messages';
import { Button, Icon } from './controls';

export function Loading() {
  return <div class="loading" role="progressbar" aria-label="Loading" />;
}

/** An empty state, laid out like the editor's welcome views. */
export function Empty({ children }: { children: ComponentChildren }) {
  return <div class="empty">{children}</div>;
}

export function Callout({
  tone = 'warning',
  children,
}: {
  tone?: 'info' | 'warning' | 'error';
  children: ComponentChildren;
}) {
  return (
    <div class={`callout ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

/** A problem's message, followed by the button that fixes it if there is one. */
export function ProblemText({ problem }: { problem: EditorProblem }) {
  const { message, button } = advise(problem);
  const leadsHere = button?.command === 'waymark.openPanel' && document.body.dataset.view === 'panel';
  return (
    <>
      {message}{' '}
      {button && !leadsHere && (
        <Button look="link" onPress={() => run(button.command, button.argument)}>
          {button.label}
        </Button>
      )}
    </>
  );
}

/** A callout for a failure. Renders nothing if there is none. */
export function Problem({
  failure,
  tone = 'error',
}: {
  failure: EditorProblem | undefined;
  tone?: 'warning' | 'error';
}) {
  return failure ? (
    <Callout tone={tone}>
      <ProblemText problem={failure} />
    </Callout>
  ) : null;
}

/** Everything that is wrong now, each with its fix. */
export function PresentProblems() {
  return (
    <>
      {useProject().problems.map((problem) => (
        <Problem key={problem.message} failure={problem} tone="warning" />
      ))}
    </>
  );
}
