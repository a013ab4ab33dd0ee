interface AgentSubmitEvent {
  readonly agentInvoked?: boolean;
  respondWith(result: Promise<unknown>): void;
}

/**
 * In a `submit` listener: answers an agent with what `handler` returns or throws, and returns `true`.
 * For a person's submit it does nothing, and returns `false`.
 */
export function respondToAgentSubmit<E extends Event>(event: E, handler: (event: E) => unknown): boolean {
  const submit = event as E & AgentSubmitEvent;
  if (!submit.agentInvoked) return false;
  // The browser accepts an answer only for a submit that will not navigate.
  submit.preventDefault();
  submit.respondWith(new Promise((resolve) => resolve(handler(event))));
  return true;
}
