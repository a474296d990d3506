import type { SinkSettings } from '../routes.ts';
import { alertmanager } from './alertmanager.ts';
import type { Sink } from './sink.ts';
import { slack } from './slack.ts';
import { telegram } from './telegram.ts';
import { webhook } from './webhook.ts';

export function sinkOf(settings: SinkSettings, publicUrl: string | undefined): Sink {
  switch (settings.type) {
    case 'alertmanager':
      return alertmanager(settings, publicUrl);
    case 'webhook':
      return webhook(settings, publicUrl);
    case 'slack':
      return slack(settings, publicUrl);
    case 'telegram':
      return telegram(settings, publicUrl);
  }
}
