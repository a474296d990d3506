import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { limits as coreLimits } from '../../lib/core/limits.ts';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { redact, redactText } from '../../lib/events/redaction.ts';
import { clip, withoutColours } from '../../lib/events/text.ts';
import { inputOf } from '../../lib/formats/common/calls.ts';
import { eventOf } from '../../lib/sdk/delivery.ts';
import { type Gateway, messageOf } from '../../lib/sdk/gateway.ts';
import { limits as sdkLimits } from '../../lib/sdk/limits.ts';
import { type GatewayFlags, gatewayOf, withGatewayOptions } from '../gateway.ts';
import { plain } from '../print/terminal.ts';

type Flags = GatewayFlags & { expect?: string; timeout: number };

/** Runs the check with its output passed on. One that did not run to its end is evidence of nothing, and rejects. */
async function check([program = '', ...args]: string[], { expect = '', timeout }: Flags) {
  // The check may be the agent's own code, which must not get an observer's token.
  const env = { ...process.env, DEBTWATCH_TOKEN: undefined };
  const signal = AbortSignal.timeout(timeout * 1000);
  const child = spawn(program, args, {
    env,
    signal,
    killSignal: 'SIGKILL',
    stdio: ['inherit', 'pipe', 'pipe'],
  });
  let output = '';
  let matched = expect === '';
  for (const [stream, onward] of [
    [child.stdout, process.stdout] as const,
    [child.stderr, process.stderr] as const,
  ]) {
    // A reader that leaves early, such as `head`, must not end this with the exit code that means verified.
    onward.removeAllListeners('error').on('error', () => {});
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      onward.write(chunk);
      output += chunk;
      matched ||= withoutColours(output.slice(-chunk.length - eventLimits.statementChars)).includes(
        expect,
      );
      if (output.length > 2 * eventLimits.textChars) output = clip(output, eventLimits.textChars);
    });
  }
  const [code, killedBy] = await once(child, 'close').catch((error: Error) => {
    throw new Error(
      signal.aborted
        ? `the check took longer than ${timeout} s`
        : `the check could not start: ${error.message}`,
    );
  });
  if (killedBy) throw new Error(`the check was ended by ${killedBy}`);
  if (code === 126 || code === 127)
    throw new Error(`the check exited with ${code}, as a shell does when it cannot run a command`);
  const ending = `[exit code ${code}${matched ? '' : `, without ${JSON.stringify(expect)}`}]`;
  const content = `$ ${inputOf('bash', { command: [program, ...args] })}\n${withoutColours(output).trimEnd()}\n${ending}`;
  return {
    passed: code === 0 && matched,
    content: clip(redactText(content), coreLimits.evidenceChars),
  };
}

async function lookUp(gateway: Gateway, session: string, id: string) {
  const report = await gateway.report(session);
  if (!report) throw new Error(`there is no session ${session}`);
  const statement = report.hypotheses.find((hypothesis) => hypothesis.id === id)?.statement;
  if (!statement) throw new Error(`the session has not declared a hypothesis ${id}`);
  return { statement, agent: report.agent, position: report.events };
}

/** Whether the hypothesis was verified, and not contradicted. */
async function verify(
  session: string,
  hypothesis: string,
  command: string[],
  flags: Flags,
): Promise<boolean> {
  const gateway = gatewayOf(flags);
  const role = await gateway.role();
  if (['agent', 'reader', 'sender'].includes(role))
    throw new Error(`verifying takes an observer's token, and this is a token of the role ${role}`);
  const { statement } = await lookUp(gateway, session, hypothesis);
  const { passed, content } = await check(command, flags);
  const { agent, position, statement: current } = await lookUp(gateway, session, hypothesis);
  if (current !== statement) throw new Error('the hypothesis was revised while the check ran');

  const sender = { session, agent };
  const record = redact(eventOf(sender, { type: 'evidence.recorded', content }));
  const cited = { hypothesis, evidence: record.id };
  const verdict = eventOf(
    sender,
    passed
      ? { type: 'hypothesis.verified', ...cited, statement }
      : { type: 'hypothesis.contradicted', ...cited },
  );
  await gateway.send([record, verdict]);
  const entry = await gateway.folded(
    session,
    verdict.id,
    position,
    AbortSignal.timeout(sdkLimits.answerMs),
  );
  if (!entry) throw new Error('the log has the result, but it has not been judged yet');
  if (entry.refused) throw new Error(`the result was refused: ${entry.refused}`);
  console.error(`${passed ? 'Verified' : 'Contradicted'}: ${plain(statement)}`);
  return passed;
}

function seconds(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text))
    throw new InvalidArgumentError('It must be a whole number of seconds.');
  return Number(text);
}

export const verifyCommand = () =>
  withGatewayOptions(new Command('verify'))
    .description(
      'check a hypothesis with a command, whose output is the evidence; exits 0 if verified, 1 if contradicted, else 2',
    )
    .usage('[options] <session> <hypothesis> -- <command...>')
    .argument('<session>')
    .argument('<hypothesis>')
    .argument('<command...>', 'verifies by exiting with 0, and contradicts by failing')
    .option('--expect <text>', 'the output also has to contain this')
    .option('--timeout <seconds>', 'give up on the command after this long', seconds, 600)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .action(async (session: string, hypothesis: string, command: string[], flags: Flags) => {
      try {
        process.exitCode = (await verify(session, hypothesis, command, flags)) ? 0 : 1;
      } catch (error) {
        console.error(`debtwatch: ${plain(messageOf(error))}`);
        // Something that the check started may still hold its output open.
        process.exit(2);
      }
    });
