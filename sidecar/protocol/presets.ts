/** The providers that Waymark knows by name. This file has no imports, so a thin client can use the values. */

export const PROTOCOLS = ['openai', 'anthropic'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface Preset {
  label: string;
  protocol: Protocol;
  baseUrl: string;
  /** The variable that the provider's own tools read the key from. Absent when it needs no key. */
  keyVariable?: string;
  /** The context window to assume until the user gives one. */
  contextTokens?: number;
}

const hosted = (label: string, baseUrl: string, keyVariable: string, protocol: Protocol = 'openai'): Preset => ({
  label,
  protocol,
  baseUrl,
  keyVariable,
  // Enough for the walker's largest request. A hosted model with less says so, and is sent less.
  contextTokens: 32_768,
});

export const PRESETS = {
  openai: hosted('OpenAI', 'https://api.openai.com/v1', 'OPENAI_API_KEY'),
  anthropic: hosted('Anthropic', 'https://api.anthropic.com', 'ANTHROPIC_API_KEY', 'anthropic'),
  groq: hosted('Groq', 'https://api.groq.com/openai/v1', 'GROQ_API_KEY'),
  openrouter: hosted('OpenRouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
  together: hosted('Together', 'https://api.together.xyz/v1', 'TOGETHER_API_KEY'),
  fireworks: hosted('Fireworks', 'https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY'),
  deepseek: hosted('DeepSeek', 'https://api.deepseek.com', 'DEEPSEEK_API_KEY'),
  // Ollama silently truncates input that exceeds its window, so assume its smallest default.
  ollama: { label: 'Ollama', protocol: 'openai', baseUrl: 'http://localhost:11434/v1', contextTokens: 4096 },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;
export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];
