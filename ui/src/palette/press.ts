/** Commands that depend on what is shown act through the control that is marked with their name. */
export const controlOf = (command: string): HTMLElement | null =>
  document.querySelector<HTMLElement>(`[data-command="${command}"]:not(:disabled)`);

export function press(command: string): void {
  const control = controlOf(command);
  if (control instanceof HTMLButtonElement) control.click();
  else control?.focus();
}
