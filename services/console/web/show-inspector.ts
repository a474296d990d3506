/** In a narrow window the details stand above or below their list, where a new selection is out of sight. */
export function showInspector(): void {
  requestAnimationFrame(() => {
    const inspector = document.querySelector('.inspector');
    if (inspector && getComputedStyle(inspector).position === 'static') inspector.scrollIntoView();
  });
}
