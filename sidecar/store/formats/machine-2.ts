/** Takes the machine store from format 1 to format 2. */
export const MACHINE_2 = `
`;
