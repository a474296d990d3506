import { hash } from 'node:crypto';
import { AwsClient } from 'aws4fetch';
import type { Archive } from './archive.ts';
import { limits } from './limits.ts';

export interface Bucket {
  /** `https://HOST/BUCKET`, or `https://BUCKET.HOST`. */
  url: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
}

/** An archive in S3, or in any storage that speaks its API. */
export function s3Archive({ url, ...credentials }: Bucket): Archive {
  // Whoever calls tries again later, so the client's own retries would only hide an outage.
  const client = new AwsClient({ ...credentials, service: 's3', retries: 0 });

  /** The answer's body, or undefined if there is no such object. */
  async function send(
    method: string,
    path: string,
    body?: Uint8Array,
    patienceMs: number = limits.requestMs,
  ) {
    const response = await client
      .fetch(`${url}/${path}`, {
        method,
        body: body as BodyInit | undefined,
        // With this the server refuses a body that was changed on the way.
        headers: { 'x-amz-content-sha256': hash('sha256', body ?? '') },
        signal: AbortSignal.timeout(patienceMs),
      })
      .catch((cause) => {
        throw new Error(`the archive at ${new URL(url).origin} cannot be reached`, { cause });
      });
    const answer = Buffer.from(await response.arrayBuffer());
    if (response.ok) return answer;
    const code = /<Code>(\w+)</.exec(answer.toString())?.[1] ?? '';
    if (code === 'NoSuchKey' && method !== 'PUT') return undefined;
    const message = `the archive answered ${method} with ${response.status} ${code}`.trim();
    throw Object.assign(new Error(message), { code });
  }

  return {
    put: async (name, bytes) => void (await send('PUT', name, bytes)),
    get: (name, patienceMs) => send('GET', name, undefined, patienceMs),
    async removeFolder(folder) {
      const query = new URLSearchParams({ 'list-type': '2', prefix: `${folder}/` });
      for (let more = true; more; ) {
        const listing = `${await send('GET', `?${query}`)}`;
        // Names hold nothing that XML would escape.
        for (const [, name] of listing.matchAll(/<Key>([^<]+)</g)) await send('DELETE', `${name}`);
        more = listing.includes('<IsTruncated>true<');
      }
    },
    async create() {
      const failure = await send('GET', '?list-type=2&max-keys=1').then(
        () => {},
        (error) => error,
      );
      if (!failure) return false;
      if (failure.code !== 'NoSuchBucket') throw failure;
      // S3 refuses to be told of its default region, and has to be told of any other.
      const { region } = credentials;
      const place = `<CreateBucketConfiguration><LocationConstraint>${region}</LocationConstraint></CreateBucketConfiguration>`;
      await send('PUT', '', region === 'us-east-1' ? undefined : Buffer.from(place));
      return true;
    },
  };
}
