export const gatewayMethods = {};

export const gatewaySettings = {};

export type GatewayEvents = object;
