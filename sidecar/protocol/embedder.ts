export const embedderMethods = {};

export const embedderSettings = {};
