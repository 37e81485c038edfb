import type { VNode } from "preact";
import { api, token } from "../state/api.ts";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";

export function PasswordSignIn(): VNode {
  async function signIn({ password }: Record<string, string>): Promise<void> {
    token.value = (await api.call<{ token: string }>("POST", "/login/password", { json: { password } })).token;
  }
  return (
    <main class="sign-in stack">
      <img src="/icon.svg" alt="" width="48" height="48" />
      <h1>Sign in to wisp</h1>
      <Form verb="Sign in" submit={signIn}>
        <Field label="Password">
          <input class="input" type="password" name="password" autocomplete="current-password" required autofocus />
        </Field>
      </Form>
      <p class="faint">This browser stays signed in until you sign it out, under Devices.</p>
    </main>
  );
}
