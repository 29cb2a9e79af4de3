export const GATEWAY_TABLES = {
  machine: `
  -- What keeps a gateway's URL the same from one start to the next. A token opens one project and one upstream.
  CREATE TABLE gateways (
    project TEXT NOT NULL,
    upstream TEXT NOT NULL,
    token TEXT NOT NULL,
    port INTEGER NOT NULL,
    PRIMARY KEY (project, upstream)
  );
  `,
};
