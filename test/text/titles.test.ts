import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recutTitle } from '../../sidecar/conversations/old-titles';
import { shorten } from '../../sidecar/text/shorten';
import { titleFrom } from '../../sidecar/transcripts/draft';

const opening = (text: string) => [{ id: '1', key: '1', role: 'user' as const, text }];
const LONG = 'Investigate the intermittent authentication failures in staging';

test.each([
  ['Fix the login page', 'Fix the login page'],
  ['\x1b[31mFAIL\x1b[0m cart.test.ts', 'FAIL cart.test.ts'],
  [LONG, 'Investigate the intermittent…'],
  ['We store all prices as integer cents, never as floats', 'We store all prices as integer cents…'],
  ['Почему не работает автоматическое восстановление базы', 'Почему не работает автоматическое…'],
  ['لماذا تفشل عملية ترحيل قاعدة البيانات الرئيسية في الإنتاج', 'لماذا تفشل عملية ترحيل قاعدة البيانات…'],
  [
    '本番環境で毎晩実行されるバッチ処理が失敗する理由を調べてから、新しいデータベースに移行して',
    '本番環境で毎晩実行されるバッチ処理が失敗する理由を調べてから、新しい…',
  ],
  ['ช่วยตรวจสอบว่าทำไมระบบชำระเงินจึงทำงานผิดพลาดเมื่อวานนี้', 'ช่วยตรวจสอบว่าทำไมระบบชำระเงินจึงทำงาน…'],
  ['x'.repeat(90), `${'x'.repeat(39)}…`],
  ['👩‍👩‍👧'.repeat(9), `${'👩‍👩‍👧'.repeat(4)}…`],
])('the title of %s ends at a word', (prompt, title) => expect(titleFrom(opening(prompt))).toBe(title));

test('a shortened text keeps to its limit, and is a whole start of the text', () =>
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 200 }), fc.integer({ min: 1, max: 150 }), (text, limit) => {
      const short = shorten(text, limit);
      expect(short.length).toBeLessThanOrEqual(limit);
      expect(short.isWellFormed() && text.startsWith(short.replace(/…$/, ''))).toBe(true);
    }),
  ));

test.each([
  ['Investigate the intermittent a', 'Investigate the intermittent…'],
  ['Investigate the intermittent a (copy) (copy)', 'Investigate the intermittent… (copy) (copy)'],
  ['Investigate the intermittent authentication', 'Investigate the intermittent authentication'],
  ['Investigate', 'Investigate'],
  ['', ''],
])('the stored title "%s" becomes "%s"', (stored, title) => expect(recutTitle(stored, opening(LONG))).toBe(title));
