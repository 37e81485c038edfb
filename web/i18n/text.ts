/** The build turns the app's English text into calls of `t` and `parts`. docs/app-features.md says what it finds. */
import { chosenLanguage, type Language, languageFor } from "./language.ts";
import { fill, IN_FOLDER } from "./placeholders.ts";

declare const CATALOGUE_URLS: Partial<Record<Language, string>>;

/** A catalogue that cannot be fetched leaves the app in English, which beats a blank page. */
async function load(language: Language): Promise<[Language, Map<string, string>]> {
  const url = CATALOGUE_URLS[language];
  const entries = url && await fetch(url).then((response) => response.ok && response.json()).catch(console.warn);
  return entries ? [language, new Map(entries)] : ["en", new Map()];
}

// Every module with text in it imports this one, and so waits for the catalogue.
const [language, catalogue] = await load(languageFor([chosenLanguage.peek(), ...navigator.languages].map(String)));
document.documentElement.lang = language;

/** For `Intl`: the app's language, as the browser's region writes it. */
export const locale = navigator.languages.find((tag) => tag.startsWith(`${language}-`) && /^\w+-\w+$/.test(tag)) ??
  language;

export function translationOf(key: string): string | undefined {
  return catalogue.get(key);
}

/** For text from the daemon, of which the catalogue has the fixed sentences that are seen most. */
export function translated(text: string): string {
  return catalogue.get(text) ?? text;
}

/** A sentence in the app's language, in pieces, with `values` in its placeholders. The values are never looked up. */
export function parts<T>(key: string, ...values: T[]): (string | T)[] {
  const english = key.slice(key.indexOf(IN_FOLDER) + 1);
  return fill(catalogue.get(key) ?? catalogue.get(english) ?? english, values);
}

/** Call it yourself only for a lone lower-case word, or for a value from a fixed set that words.json lists. */
export function t(key: string, ...values: unknown[]): string {
  return parts(key, ...values.map(String)).join("");
}
