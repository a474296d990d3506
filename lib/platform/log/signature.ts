import { createHmac, timingSafeEqual } from 'node:crypto';

export const signatureHeader = 'debtwatch-signature';

/** Signs a record's whole value, which holds its tenant, its session and its content. The secret is used as text. */
export const sign = (key: { id: string; secret: string }, value: Buffer): string =>
  `v1,${key.id},${createHmac('sha256', key.secret).update(value).digest('base64')}`;

export const keyIdOf = (signature: string): string =>
  signature.slice(3, signature.lastIndexOf(','));

export function isSignedBy(
  key: { id: string; secret: string },
  value: Buffer,
  signature: string,
): boolean {
  const [wanted, given] = [Buffer.from(sign(key, value)), Buffer.from(signature)];
  return wanted.length === given.length && timingSafeEqual(wanted, given);
}
