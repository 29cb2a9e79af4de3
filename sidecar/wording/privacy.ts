/** What marking or unmarking a conversation did. */
export function describePrivacy(title: string, isPrivate: boolean): string {
  return isPrivate
    ? `"${title}" is private, and will reach no model. Its episodes are hidden, and the notes taken from it stay.`
    : `"${title}" is no longer private.`;
}
