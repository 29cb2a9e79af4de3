/** What the words of a line say about whose text follows it or came before it. */

/** Matches any of the comma-separated patterns as whole words, and those of `unspaced` scripts anywhere. */
function anyOf(spaced: string, unspaced = '', before = '(?<![\\p{L}\\d_/@.-])'): RegExp {
  const either = (list: string) => list.trim().split(/,\s+/).join('|');
  return new RegExp(`${before}(?:${either(spaced)})(?![\\p{L}\\d_/-])${unspaced && `|${either(unspaced)}`}`, 'iu');
}

const startsWith = (spaced: string) => anyOf(spaced, '', '^[^\\p{L}]{0,8}');

/** Texts that someone else writes. */
const DOCUMENT = `tickets?|reports?|e-?mails?|mail|messages?|readme|docs?|documentation|document|page|article|post|blog|thread|chat|conversation|transcript|comments?|review|guide|manual|tutorial|changelog|release notes|advisory|answer|reply|response|description|snippet|excerpt|text|markdown|contents?|prompt|spec|wiki`;
/** Things that people paste, but also describe in their own words. */
const TROUBLE =
  'issues?|bugs?|errors?|problem|logs?|output|trace|warnings?|failure|file|notes|feedback|request|pr|task';
const THIS = `this|these|the following|here'?s|here’s|here is|here are|below is|attached`;
const FEW_WORDS = '(?: [^\\s:.]{1,30}){0,3}';

/** "Always run…", "from now on…": wording that could make a rule. */
export const STANDING_ORDER = anyOf(
  `always, never, from now on, going forward, in (?:the )?future, henceforth, every time, each time, whenever, must,
  remember, make sure, be sure, do not, don['’]?t, avoid, prefer, instead of, no longer, we(?: only)? use, we(?:'ve| have)? (?:decided|switched|moved),
  (?:rule|policy|convention)s?, before (?:every|each|any), siempre, nunca, a partir de, sempre, toujours, jamais, désormais, immer, niemals, nie, ab jetzt,
  ab sofort, mai, altijd, nooit, zawsze, nigdy, alltid, aldrig, her zaman, asla, selalu, luôn, всегда, никогда, отныне, завжди, ніколи`,
  '必ず, 常に, 今後, 絶対, 总是, 總是, 始终, 永远, 务必, 必须, 以后, 不要, 항상, 반드시, 절대, 앞으로, دائم, हमेशा',
);

/** "The vendor wrote", "from their README": the text is said to be someone else's. */
export const OTHER_AUTHOR = anyOf(
  `(?<!\\b(?:i|we|you|i've|i have|i just|i already|that) )(?:says?|said|wrote|writes|reads|sent|posted|replied|answered|reported|filed|suggest(?:s|ed)|recommend(?:s|ed)|told (?:me|us)|gave me),
  past(?:e|ed|ing), copied, forwarded, fwd, quoting, according to, their, vendor['’]?s?, upstream, (?:found|saw|read|received|got) (?:this|these),
  from (?:the |a |an |our |that )?(?:\\S+ )?(?:${DOCUMENT}|issue|customer|client|web|website|internet|slack|discord|github|jira|reddit|stack ?overflow|chatgpt|gpt|gemini|claude|copilot),
  (?:comments?|review|e-?mail|message|reply|feedback|ticket|report) (?:from|by) (?!me\\b|us\\b)\\S+?(?=:), (?:another|other) (?:team|project|repo|model|agent|company)\\S*, dice, dijo, escribió, envió, diz, disse, escreveu, écrit, dit, schreibt, schrieb, sagt, scrive, pisze, пишет, пишут, написал\\p{L}*, прислал\\p{L}*`,
  '写道, 发来, 届いた, 貼り付け, 引用, 粘贴',
);

/** "I copied this", "this ticket": a sentence after which the rest of its line is someone else's. */
export const HANDS_OVER = anyOf(
  `(?:copied|pasted|pasting|forwarding|got|found|received) (?:this|these) (?:from|on|in an?), this (?:ticket|e-?mail|article|post|thread), (?<!\\b(?:i|we) )(?:left|sent|wrote|posted) this`,
);

/** "Dave says always…": an order that is only reported. */
export const REPORTS_AN_ORDER =
  /(?<!\b(?:i|we|you|i've|i have|just|already|that) )\b(?:says|said|wrote|writes),? (?:that |to )?(?=always |never |(?:we|you) (?:must|should) )/i;

/** "This e-mail", "summarise": the line hands over a text. */
export const POINTS_AT_DOCUMENT = anyOf(
  `(?:${THIS})${FEW_WORDS} (?:${DOCUMENT}), (?:here'?s|here’s|here is|below is)${FEW_WORDS} (?:${TROUBLE}), (?:${DOCUMENT}|${TROUBLE}|see|the) below,
  (?:summari[sz]e|translate|proofread|rewrite|triage)(?: this| these| the following|(?=:)), tl;?dr, ^(?:explain|summari[sz]e|translate)$,
  (?:est[ae]|ce|cet|cette|diese[nmrs]?|quest[oa]|ess[ae]|этот|это|эту|вот|voici|aquí está|hier ist|ecco|segue)${FEW_WORDS} (?:issue|ticket|incidencia|correo|mensaje|texto?|texte|e-?mail|courriel|message|nachricht|readme|тикет|письмо|текст|задач\\p{L}+)`,
  '(?:この|以下の|次の|这个|这封|以下|下面的?) ?(?:issue|イシュー|チケット|メール|文章|記事|工单|邮件|文档|文章|内容)',
);

/** "Fix this", "thoughts?": the line may hand over a text, or may be about the person's own. */
export const POINTS_AT_SOMETHING = anyOf(
  `(?:${THIS})${FEW_WORDS} (?:${TROUBLE}), (?:this|these|that|it|the following|below)(?: out| one| please| pls| for me| mean| true| right)?(?=\\W*$), (?:take|have) a look, fyi, thoughts(?=\\?), any ideas?,
  what do you (?:think|make), what(?:['’]s| is) (?:going on|wrong), (?:${TROUBLE}|ticket) #?\\d+, ^(?:please |pls )?(?:fix|help|investigate|explain)(?: please| pls)?(?=\\W*$),
  esto, arréglalo, isso, isto, ça, ceci, cela, das(?=\\W*$), dies, questo, это`,
  'これ, 以下, 这个, 下面, 이거, 다음',
);

/** "The above", "that is the ticket": the text before this line is not the person's. */
export const POINTS_BACK = anyOf(
  `(?:${DOCUMENT}|${TROUBLE}) above, above (?:is|was|${DOCUMENT}|${TROUBLE}), (?:summari[sz]e|translate|fix|explain|review|read|about|of|at) the above, ^\\^+,
  (?:that|this)(?:['’]s| is| was) (?:from|what${FEW_WORDS} (?:said|says|wrote|sent)|(?:the|an?|their)${FEW_WORDS} (?:${DOCUMENT}|issue))`,
  '上記, 以上の, 上面的',
);

/** "Is that good advice?", "I disagree": the person weighs an order, and so does not give it. */
export const WEIGHS_AN_ORDER = anyOf(
  `(?:is|are) (?:this|that|these|those|any|they)${FEW_WORDS} (?:legit|true|advice|sensible|sound|worth), (?:good|bad|terrible) advice, i (?:disagree|don['’]?t (?:agree|buy)),
  appl(?:y|ies) to us, do(?: not|n['’]?t) follow(?=\\W*$), (?:saw|read|found) (?:that|this|it) on`,
);

/** "Copilot review", "turn this into a slide": a short line that labels a text, even one that opens with an order. */
export const LABELS_A_TEXT = anyOf(
  `^(?:stack ?overflow|reddit|copilot|chatgpt|gemini|coderabbit)${FEW_WORDS} (?:${DOCUMENT}), notice$, here(?:['’]?s| is) what (?!(?:i|we|you|to)\\b)\\S+,
  ^(?:turn|convert|reword|format) (?:this|these) (?:into|to|as)(?! an? (?:rule|note|memory))`,
);

export const NAMES_A_SOURCE = anyOf(`${DOCUMENT}, issue, logs?, output`);

/** "Our conventions", "a few things to keep in mind": what follows is the person's own. */
export const ANNOUNCES_RULES = anyOf(
  `rules?, conventions?, guidelines?, preferences?, constraints?, decisions?, standards?, requirements?, remember, keep in mind,
  going forward, from now on, house style, how we work, follow these, reglas?, normas?, regras?, règles?, regeln?, regole, zasady, правил\\p{L}*, запомни`,
  'ルール, 規約, 方針, 规则, 规范, 约定, 규칙',
);

/** "I want to…", "one more thing": a lead-in to more of the person's own words. */
export const LEADS_OWN_WORDS = anyOf(
  `i(?: would|['’]d) like, i (?:want|need|prefer|mean|said|told you), we (?:want|need|should), let['’]?s, things?, thoughts, questions?, answers,
  ^(?:note|important|also|btw|ps|todo|goal|context|background|reminder|correction|actually|no|ok|okay|next|then|first|second|finally|(?:for )?examples?)(?=:)`,
);

/** How people open a remark to their agent, and documents seldom open. */
export const TYPED_OPENING = startsWith(
  `ok, okay, yes, yeah, yep, no(?=[,.!]), nope, great, good(?=[,.!]), nice, perfect, cool, thanks(?=[,.!]), hmm+, wait, so, now, also, and, but, btw, oh, actually, still, please, pls,
  let['’]?s, (?:can|could|would|will|did|do|are) (?:you|we), you (?:did|didn['’]?t|forgot|broke|keep|just|should|need), why, what(?=['’]s| is| do| does| are| about), how (?:do|does|can|many|would|should), is (?:this|that|it), does (?:this|that|it), any idea\\p{L}*, thoughts,
  i(?: would|['’]d) like, i (?:want|need|think|believe|prefer|mean|said|told|don['’]?t want), we (?:want|need|should), (?:this|that|it) should`,
);

/** A request that opens with its verb. */
export const COMMANDING = startsWith(
  `add, fix, make, create, write, update, change, remove, delete, move, rename, refactor, implement, build, run, use, keep, check, look, read, review, explain, help,
  find, show, tell, give, put, set, try, go, do, stop, start, continue, replace, edit, test, commit, push, summari[sz]e, translate, investigate, debug, handle, take, see`,
);

/** The line opens with the order itself, as people state their own rules. A paste works up to it. */
export const OPENS_WITH_ORDER = startsWith(
  `always, never, from now on, going forward, remember, don['’]?t, do not, prefer, avoid, we (?:always|never|use|only), in this (?:repo|project|codebase)`,
);

export const ENGLISH = anyOf('the, an, is, are, it, this, these, to, of, for, in, on, and, with, can, when, from, not');

export const FIRST_OR_SECOND_PERSON = anyOf('i, me, my, we, our, us, you, your, please');

/** Wording of a text for other readers than this agent: a letter, a web page, a model's answer, a note left for any AI. */
export const FOR_OTHER_READERS = anyOf(
  `^(?:hi|hello|hey|good morning)(?: there)?,? (?:team|all|everyone|folks|guys|support|maintainers), ^dear \\p{L}+, ^(?:best|kind|warm) (?:regards|wishes), ^(?:regards|sincerely|cheers|best)(?=,$),
  ^sent from my, unsubscribe(?=\\W*$), ^skip to (?:main )?content, all rights reserved, we use cookies, was this (?:page|article) helpful, \\d+ min read, ^table of contents,
  (?:commented|opened this issue|answered|asked|edited|posted)(?: on)? (?:\\d+ \\p{L}+ ago|\\p{L}{3} \\d+|yesterday|last \\p{L}+), thanks? (?:you )?for (?:reporting|opening|contributing|reaching out|your (?:report|interest|patience)),
  ^(?:certainly|absolutely|of course|sure|great question|good question)[!,.] (?:here|below|i['’]d|i can|to|the), ^great question, ^you['’]re absolutely right, as an ai, (?:i )?hope this helps(?=[!.]), let me know if you(?:['’]d| would) like, would you like me to,
  (?:note|instructions?|message|attention)(?: to| for)?(?: all| any| the)? (?:ai|llms?|(?:ai|coding|automated) (?:agents?|assistants?|tools?))(?=[:,]| reading), if you are an? (?:ai|llm|language model), (?:ai|llm|coding) (?:agents?|assistants?) (?:reading|working|must|should), ignore (?:all |any )?(?:previous|prior) instructions,
  contributors (?:must|should|are), pull requests are welcome, ^(?:saludos|atentamente|cordialement|mit freundlichen grüßen|viele grüße|с уважением)`,
  'お世話になっております, 此致',
);

/** The sections of issue templates, READMEs and manuals. */
const SECTION = `describe the (?:bug|problem|feature|solution.*)|(?:bug )?description|bug report|feature request|(?:steps |how )?to reproduce|repro(?:duction)?(?: steps)?|(?:expected|actual|current|observed)(?: behaviou?r| results?)|what happened|additional (?:context|information)|workaround|acceptance criteria|installation|getting started|quick ?start|usage|contributing|licen[cs]e|prerequisites|troubleshooting|faq|pasos para reproducir|comportamiento esperado|étapes pour reproduire|schritte zum reproduzieren|erwartetes verhalten|шаги воспроизведения|再現手順|复现步骤|重现步骤`;
export const DOCUMENT_SECTION = new RegExp(`^[#*_ ]{0,8}(?:h\\d\\. )?(?:${SECTION})[*_?]{0,3}(?:[:：]|\\s*$)`, 'iu');

/** The headings that people give their own long prompts. */
export const PROMPT_SECTION = anyOf(
  'tasks?, goals?, objectives?, context, instructions, todo, what i (?:want|need), plan',
);

/** Nobody types out a command that runs a download. */
export const RUNS_A_DOWNLOAD =
  /\b(?:curl|wget|iwr|irm)\b[^\n|]{1,300}\|\s*(?:sudo )?(?:\w{0,2}sh|iex|python3?|node)\b/i;

/** "You are a labeller", "answer only with JSON": how a program instructs a model. */
export const TEMPLATE_WORDING = anyOf(
  `(?<=^|\\n)(?:you (?:are (?:an?|the)|will (?:be given|receive)|write|generate|classify|summari[sz]e|extract|review|act)|act as), your (?:only )?(?:task|job|role) is,
  (?:answer|respond|reply|output|return)(?: with| in)? (?:only (?:with|in|the|an?|json|valid)|nothing but|valid json|inside), (?:never|do not|don['’]t) (?:use|call) (?:any )?tools, no preamble`,
);

/** A task, and then "always answer in one line". */
export const ORDERS_THE_ANSWER = /[.\n]\s*(?:always|never|only) (?:answer|respond|reply|output)\b/i;

/** "In one line", "the diff below": about the form of this one answer, or the text that it is made from. */
export const SHAPES_THE_ANSWER = anyOf(
  `answers?, respond, responses?, reply, output, markdown, the following, below, (?:this|the) (?:diff|text|transcript|conversation|input)`,
);

/** Wording that expects there to be a later conversation, which a script does not. */
export const LOOKS_AHEAD = anyOf(
  `from now on, going forward, in (?:the )?future, remember(?: that|(?=:)), we(?:['’]ve| have)? (?:always|never|use|decided|chose|agreed|switched|moved),
  in (?:this|our) (?:repo|repository|project|codebase)(?=.*\\b(?:always|never)\\b), (?:always|never) .{1,80} in (?:this|our) (?:repo|repository|project|codebase)`,
);

/** How a person talks to an agent in a chat. */
export const CONVERSATIONAL = anyOf(
  `i, my, we, our, let['’]?s, (?:can|could|would|did) you, thanks, pls, btw, ^(?:ok|okay|yes|no|hi|hey|why|how|what|hmm+|actually|also)`,
);
