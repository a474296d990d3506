const dont =
  "\\b(?:do not|don['’]?t|never|stop|quit|no more|must not|should(?: not|n['’]t)|no need to)";
const attempt =
  '(?:re-?)?(?:tr(?:y|ying|ies)|run(?:ning)?|do(?:ing)?|us(?:e|ing)|call(?:ing)?|execut(?:e|ing)|attempt(?:s|ing)?|push(?:ing)?|deploy(?:ing)?|apply(?:ing)?)';

/** How a user speaks of another try, in English. Each pattern is for one clause. */
export const retries = {
  /** "Please don't run that again." */
  forbids: new RegExp(
    `${dont} (?:\\w+ly |ever |just |keep )?(?:re-?(?:tr|run)|repeat|${attempt} (?:(?:it|that|this|them)\\W*$|.{0,60}\\b(?:again|any ?more)\\b|the same))|\\bno retr`,
    'i',
  ),
  /** "Give it another go", "I have installed it." */
  invites:
    /again|retry|re-?run|another (?:go|try)|once more|install|fixed|created|started|should (?:now )?work/i,
  /** "jq isn't installed here", which invites nothing. */
  denies: /\b(?:not|never|no|stop|without|avoid|cannot|dont)\b|n['’]t\b/i,
};
