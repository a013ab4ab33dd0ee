/** Runs a command that depends on what is shown, by acting on the control whose `data-command` has its name. */
export const controlOf = (command: string): HTMLElement | null =>
  document.querySelector<HTMLElement>(`[data-command="${command}"]:not(:disabled)`);

export function press(command: string): void {
  const control = controlOf(command);
  if (control instanceof HTMLButtonElement) control.click();
  else control?.focus();
}
