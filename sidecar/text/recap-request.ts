const ASKS_WHERE_WE_STOPPED = new RegExp(
  [
    'where (?:were|was) (?:we|I)\\b(?! \\w+ing\\b)',
    'where (?:did |had )?(?:we|I) (?:leave (?:off|it|things)|left (?:off|it|things)|stop(?:ped)?(?! \\w+ing\\b)|get to)',
    'what (?:(?:were|was) (?:we|I)|(?:we|I) (?:were|was)) (?:last )?(?:doing|working on)|what did (?:we|I) do (?:last|yesterday)|catch me up',
    "what(?:'?s| is| was) (?:still )?left(?: to do)?\\W*$|(?:continue|carry on|pick up|resume) from (?:yesterday|last (?:time|week))",
    'wo waren wir|où en (?:étions|sommes)[- ]nous|on en était où|dónde (?:nos quedamos|estábamos|lo dejamos)|onde paramos',
    'на ч[её]м мы остановились|どこまで(?:やった|進んだ|でした)|前回の続き|(?:做|说|进行)到哪',
  ].join('|'),
  'i',
);
const ASKING_CHARS = 300;

/** Whether a prompt asks where the work stopped. */
export const asksForRecap = (prompt: string) =>
  ASKS_WHERE_WE_STOPPED.test(prompt.slice(0, ASKING_CHARS).replaceAll('’', "'"));
