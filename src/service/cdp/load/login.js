// Looks for the signs of a login. It runs in a world of its own.

const FIELD = "input:is([type=password], [autocomplete~=username], [autocomplete~=webauthn], [autocomplete~=one-time-code])";
const BUTTON = "a, button, [role=button], input[type=submit]";
const SIGN_IN =
  /^\s*(sign[ -]?in|log[ -]?(in|on)|continue with|anmelden|einloggen|se connecter|connexion|iniciar sesi[oó]n|entrar|accedi|inloggen|войти|ログイン|登录|登入|로그인)(?!\p{L})/iu;

export function findSigns() {
  const says = (/** @type {Foreign} */ button) => SIGN_IN.test(button.textContent || button.value || "");
  return { field: visible(document, FIELD).length > 0, button: visible(document, BUTTON).some(says) };
}

/** @param {Document | ShadowRoot} root @param {string} selector @returns {Element[]} */
function visible(root, selector) {
  return [...root.querySelectorAll("*")].flatMap((element) => [
    ...(element.matches(selector) && element.checkVisibility({ visibilityProperty: true }) ? [element] : []),
    ...(element.shadowRoot ? visible(element.shadowRoot, selector) : []),
  ]);
}
