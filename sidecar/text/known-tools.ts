/** The one table of well-known tools. Search reads their roles, and the built-in extractor reads which are rivals. */

interface ToolGroup {
  /** The words that a person asks for these tools with, as in "which database?". */
  role?: string;
  /** What is being chosen, where a project normally uses only one of the tools that share this value. */
  choice?: string;
  /** Lower case, separated by spaces. */
  names: string;
}

export const TOOL_GROUPS: readonly ToolGroup[] = [
  {
    role: 'database',
    choice: 'database',
    names: 'postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb',
  },
  { role: 'database', names: 'cassandra clickhouse duckdb mssql firestore supabase' },
  { role: 'orm', choice: 'orm', names: 'prisma drizzle typeorm sequelize knex kysely' },
  { role: 'orm', names: 'sqlalchemy hibernate gorm' },
  { role: 'cache', names: 'redis memcached valkey' },
  { role: 'queue', choice: 'message broker', names: 'kafka rabbitmq sqs nats' },
  { role: 'queue', names: 'celery sidekiq bullmq' },

  { role: 'package manager', choice: 'package manager', names: 'npm pnpm yarn bun' },
  { role: 'package manager', choice: 'python packaging', names: 'pip pipenv poetry uv conda pdm' },
  { role: 'package manager', names: 'cargo composer bundler nuget' },
  { role: 'bundler', choice: 'bundler', names: 'vite webpack esbuild rollup parcel turbopack' },

  { role: 'test', choice: 'test runner', names: 'jest vitest mocha ava jasmine' },
  { role: 'test', choice: 'python test runner', names: 'pytest unittest' },
  { role: 'test', choice: 'browser tests', names: 'playwright cypress selenium puppeteer' },
  { role: 'test', names: 'junit rspec phpunit nextest xunit nunit' },
  { role: 'lint', choice: 'linter', names: 'eslint biome oxlint tslint' },
  { role: 'lint', choice: 'python linter', names: 'ruff flake8 pylint' },
  { role: 'lint', names: 'clippy rubocop golangci stylelint shellcheck' },
  { role: 'format', names: 'prettier gofmt rustfmt biome ktfmt' },

  { role: 'language', names: 'typescript javascript python rust golang java kotlin ruby php scala elixir' },
  { role: 'framework', choice: 'ui framework', names: 'react vue svelte angular preact' },
  { role: 'framework', choice: 'web framework', names: 'fastify koa hono django flask fastapi' },
  { role: 'framework', names: 'rails laravel nestjs nextjs next.js nuxt' },
  { role: 'css', names: 'tailwind sass scss' },
  { choice: 'date library', names: 'dayjs luxon date-fns momentjs' },
  { choice: 'validation library', names: 'zod valibot yup joi arktype' },

  { role: 'deploy', choice: 'hosting', names: 'vercel netlify heroku' },
  { role: 'deploy', names: 'fly.io kubernetes' },
  { choice: 'hosting', names: 'aws gcp azure' },
  { role: 'ci', names: 'jenkins circleci buildkite' },

  // Conventions, which are asked for and chosen between as tools are.
  { role: 'money', names: 'cents currency' },
  { role: 'timezone zone', names: 'utc' },
  { choice: 'indentation', names: 'tabs spaces' },
  {
    choice: 'casing',
    names: 'camelcase pascalcase snake_case kebab-case uppercase lowercase upper_snake_case screaming_snake_case',
  },
];

const CHOICE_BY_NAME = new Map(
  TOOL_GROUPS.flatMap(({ choice, names }) => (choice ? names.split(' ').map((name) => [name, choice] as const) : [])),
);

/** The choice that a tool is one option of: "package manager" for "pnpm". Undefined for a word with no known rivals. */
export function categoryOf(word: string): string | undefined {
  return CHOICE_BY_NAME.get(word.toLowerCase());
}

/** The other options of the choice that a tool is one option of. */
export function rivalsOf(word: string): string[] {
  const choice = categoryOf(word);
  return [...CHOICE_BY_NAME].flatMap(([name, own]) => (own === choice && name !== word.toLowerCase() ? name : []));
}

/** These follow a package manager's name so often that the two are a command even without backticks. */
export const SUBCOMMANDS = ['publish', 'pack', 'login', 'link', 'audit'];
