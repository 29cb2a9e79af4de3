import { termsOfWord, words } from '../text/words';

/** Each line is one word to a search: forms that a stemmer does not join, and short forms. */
const SAME_WORDS = `
  build built, run ran, write wrote written, choose chose chosen choice, break broke broken, go went gone, make made,
  take took taken, give gave given, get got gotten, find found, keep kept, send sent, lose lost, buy bought, win won,
  meet met, tell told, say said, see saw seen, think thought, feel felt, begin began begun, bring brought, hold held,
  teach taught, pay paid, spend spent, sell sold, throw threw thrown, catch caught, hide hid hidden, show shown,
  freeze froze frozen, grow grew grown, draw drew drawn, speak spoke spoken, eat ate eaten, drive drove driven,
  child children, person people, index indices, decide decision, fail failure, deploy deployment, lint linter,
  format formatter, log logger, database db dbs, configuration config, repository repo, documentation docs doc,
  authentication auth, environment env, dependency deps, directory dir folder, application app, parameter param,
  argument arg, production prod, development dev, package pkg, library lib, message msg, postgres postgresql,
  kubernetes k8s, javascript js, typescript ts, color colour, behavior behaviour, license licence, favorite favourite,
  pull pr`;

/** Well-known tools, by the word that a person asks for them with. */
const TOOLS = {
  database: `postgres mysql mariadb sqlite mongodb mongo dynamodb cassandra cockroachdb clickhouse duckdb mssql
    firestore supabase`,
  'package manager': 'npm pnpm yarn bun pip pipenv poetry uv conda cargo composer bundler nuget',
  test: 'pytest jest vitest mocha junit rspec phpunit unittest nextest xunit nunit cypress playwright',
  lint: 'eslint ruff pylint flake8 clippy rubocop golangci biome stylelint shellcheck',
  format: 'prettier gofmt rustfmt biome ktfmt',
  framework: 'react vue svelte angular django flask fastapi rails laravel nestjs nextjs next.js nuxt fastify',
  language: 'typescript javascript python rust golang java kotlin ruby php scala elixir',
  deploy: 'vercel netlify heroku fly.io kubernetes',
  queue: 'kafka rabbitmq sqs nats celery sidekiq bullmq',
  cache: 'redis memcached valkey',
  orm: 'prisma drizzle sqlalchemy typeorm sequelize hibernate gorm',
  ci: 'jenkins circleci buildkite',
  bundler: 'webpack vite esbuild rollup',
  css: 'tailwind sass scss',
  money: 'cents currency',
  'timezone zone': 'utc',
};

const wholeTerm = (word: string) => termsOfWord(word).at(-1) ?? word;

const SAME = new Map(
  SAME_WORDS.split(',').flatMap((line) => {
    const [first = '', ...others] = words(line).map(wholeTerm);
    return others.map((other) => [other, first] as const);
  }),
);

const canonical = (term: string) => SAME.get(term) ?? term;

/** The terms of one item from `words`, as the index holds them. An identifier's whole form comes last. */
export function searchTermsOfWord(word: string): string[] {
  return termsOfWord(word).map(canonical);
}

/** Calls back with each term of a text, in order and with repeats. */
export function eachSearchTerm(text: string, take: (term: string) => void): void {
  for (const word of words(text)) for (const term of termsOfWord(word)) take(canonical(term));
}

export function searchTerms(text: string): Set<string> {
  const found = new Set<string>();
  eachSearchTerm(text, (term) => found.add(term));
  return found;
}

const KINDS = new Map<string, string[]>();
for (const [kind, tools] of Object.entries(TOOLS)) {
  for (const tool of words(tools).map(wholeTerm).map(canonical)) {
    KINDS.set(tool, [...(KINDS.get(tool) ?? []), ...searchTerms(kind)]);
  }
}

/** The terms for what a tool is, so that "which database?" finds a note that says only "MySQL". */
export function kindsOf(term: string): readonly string[] | undefined {
  return KINDS.get(term);
}
