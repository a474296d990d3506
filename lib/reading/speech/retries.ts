import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';

const retryAsked =
  /again|retry|install|fixed|created|started|should (?:now )?work|再试|重试|装好|安装|修好|启动|创建/i;

/** Whether the user asks for another try, or says that something has been put right. */
export const invitesRetryIn = fact(({ text }: Message) => retryAsked.test(text));
