/** In "git add ." and "cd ..", the dot follows no word and is part of what is said. */
const finalStop = /(?<=[\p{L}\p{M}\p{N}%)）"'”’」`])[.。]$/u;

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Two texts are the same to the gate only if this form of them is: they differ in white space, or a full stop after the last word. */
export const exactForm = (text: string): string => oneLine(text).replace(finalStop, '');

export const isSameText = (a: string, b: string): boolean => exactForm(a) === exactForm(b);
