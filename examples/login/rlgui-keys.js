// Times the keys of one form field, for rlgui's service. No other key on the page is timed.
//
//   const timing = rlguiKeys(document.querySelector("#password"));
//   await timing.take();  // [{key, down, up}, …] since the last time, in milliseconds
//
// In a password field every character is reported as a bullet, so the password stays in the form.
function rlguiKeys(field) {
  // As an escape, since the page may be in another encoding than this file.
  const HIDDEN = "\u2022";
  const keys = [];
  const held = new Map();
  let pressed = null;

  field.addEventListener("keydown", (event) => {
    pressed = event.repeat ? null : event;
  });

  // The field itself says what a key did, so Option, AltGr and dead keys need no rules.
  field.addEventListener("input", (event) => {
    const [press, how] = [pressed, event.inputType ?? ""];
    pressed = null;
    if (how.startsWith("delete") && !field.value) {
      keys.length = 0; // they begin again
      held.clear();
      return;
    }
    const note = (key) => keys.push({ key, down: press?.timeStamp ?? event.timeStamp, up: null });
    if (how.startsWith("delete")) note("Backspace");
    else if (press?.keyCode === 229 || press?.key === "Unidentified") note("Unidentified");
    else if (press && how === "insertText") note(field.type === "password" ? HIDDEN : press.key);
    else note("Paste");
    // By the physical key: with Shift let go first, ! comes up as 1.
    if (press?.code) held.set(press.code, keys.at(-1));
  });

  // On the whole page, since after Tab a key comes up in another field.
  field.ownerDocument.addEventListener("keyup", (event) => {
    if (held.has(event.code)) held.get(event.code).up = event.timeStamp;
    held.delete(event.code);
  }, true);

  return {
    // Enter often comes before the last key is up, so this waits a moment for it.
    async take() {
      for (let waited = 0; held.size && waited < 500; waited += 10) {
        await new Promise((resume) => setTimeout(resume, 10));
      }
      held.clear();
      return keys.splice(0);
    },
  };
}
