import { expect, test } from 'vitest';
import { searchTerms } from '../../sidecar/ranking/search-terms';

const termsOf = (word) => [...searchTerms(word)].join();

const FORMS = [
  ['очередь', 'Очереди', 'очередей', 'очередями'],
  ['тестовый', 'тестовая', 'тестовой', 'тестовых'],
  ['конфигурация', 'конфигурации', 'конфигураций', 'конфигурацию'],
  ['ملفات', 'الملفات', 'بالملفات', 'المِلَفّات'],
  ['إعدادات', 'الإعدادات', 'الاعدادات'],
  ['فروع', 'الفروع', 'للفروع', 'والفروع'],
  ['בדיקה', 'הבדיקה', 'בדיקות', 'והבדיקות', 'לבדיקות'],
  ['מסמך', 'המסמך', 'במסמכים'],
  ['αρχείο', 'αρχεία', 'Αρχείων'],
  ['किताब', 'किताबें', 'किताबों'],
];

test.each(FORMS)('the forms of %s are one search term', (word, ...forms) => {
  expect(forms.map(termsOf)).toEqual(forms.map(() => termsOf(word)));
});

test.each([
  ['배포는 금요일에 한다', '배포'],
  ['캐시는 Redis에서 관리한다', 'Redis'],
  ['ระบบบันทึกข้อมูลทุกวัน', 'ข้อมูล'],
  ['İstekler sıraya alınır', 'istekler'],
])('"%s" has every term of the bare word %s', (text, word) => {
  expect([...searchTerms(text)]).toEqual(expect.arrayContaining(termsOf(word).split(',')));
});

test('different words keep different terms', () => {
  const words = [...FORMS.map(([word]) => word), 'отчёт', 'очки', 'فواتير', 'חשבוניות', 'משתמש'];
  expect(new Set(words.map(termsOf)).size).toBe(words.length);
});
