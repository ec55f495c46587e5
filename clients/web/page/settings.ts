import type { ClientOptions } from '../src/index.js';
import type { ArenaClient } from './arena.js';
import { find } from './dom.js';
import type { Overlays } from './scene.js';

/** The switches and sliders. The address may preset each by its name, like `?lag=200&prediction=off`. */
export class Settings {
  readonly #form = find('#settings', HTMLFormElement);
  #client: ArenaClient | undefined;
  /** Until the player chooses a policy, the zone's own holds, and is shown. */
  #policyChosen = false;

  constructor(presets: URLSearchParams) {
    for (const input of this.#form.querySelectorAll('input')) {
      const value = presets.get(input.name);
      if (value === null) continue;
      if (input.type === 'range') input.value = Number.isFinite(Number(value)) ? value : input.value;
      else if (input.type === 'checkbox') input.checked = !['off', '0', 'false'].includes(value);
      else if (input.value === value) input.checked = true;
    }
    this.#policyChosen = this.#value('policy') !== '';
    this.#form.addEventListener('input', ({ target }) => {
      if (target instanceof HTMLInputElement && target.name === 'policy') this.#policyChosen = true;
      this.#apply();
    });
    // After a click, the keys are the game's again.
    this.#form.addEventListener('pointerup', () => {
      setTimeout(() => this.#form.querySelector<HTMLElement>(':focus')?.blur());
    });
    this.#apply();
  }

  get overlays(): Overlays {
    return { ghost: this.#input('ghost').checked, borders: this.#input('borders').checked };
  }

  attach(client: ArenaClient | undefined): void {
    this.#client = client;
    this.#apply();
  }

  showZonePolicy(policy: unknown): void {
    if (this.#policyChosen) return;
    for (const input of this.#form.querySelectorAll<HTMLInputElement>('[name=policy]'))
      input.checked = input.value === policy;
  }

  #input(name: string): HTMLInputElement {
    return find(`[name=${name}]`, HTMLInputElement, this.#form);
  }

  #value(name: string): string {
    return (this.#form.elements.namedItem(name) as HTMLInputElement | RadioNodeList).value;
  }

  #apply(): void {
    for (const slider of this.#form.querySelectorAll('.slider')) {
      const output = find('output', HTMLOutputElement, slider);
      output.value = find('input', HTMLInputElement, slider).value + (output.dataset.unit ?? '');
    }
    if (!this.#client) return;
    this.#client.impairment = {
      lagMs: Number(this.#value('lag')),
      jitterMs: Number(this.#value('jitter')),
      loss: Number(this.#value('loss')) / 100,
    };
    this.#client.setOptions({
      prediction: this.#input('prediction').checked,
      reconciliation: this.#input('reconciliation').checked,
      interpolation: this.#input('interpolation').checked,
      smoothing: this.#value('smoothing') as ClientOptions['smoothing'],
      sendPolicy: this.#policyChosen ? (this.#value('policy') as ClientOptions['sendPolicy']) : 'asConfigured',
    });
  }
}
