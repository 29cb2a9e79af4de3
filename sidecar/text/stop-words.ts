/** English words that say nothing about a text's subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about above after again against all also am an and any are aren't as at be because been before being below between
  both but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each few for from
  further had hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into is isn't
  it its itself just let me might more most must my myself no nor not now of off ok okay on once only or other ought
  our ours ourselves out over own please same shall she should shouldn't so some such than thank thanks that the their
  theirs them themselves then there these they this those through to too under until up us very was wasn't we were
  weren't what when where which while who whom why will with won't would wouldn't yeah yes you your yours
  yourself`.split(/\s+/),
);
