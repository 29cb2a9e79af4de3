export const libraryMethods = {};
