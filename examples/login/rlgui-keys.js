// Times the keys of one form field, for rlgui's service. No other key on the page is seen.
//
//   const timing = rlguiKeys(document.querySelector("#phrase"));
//   await timing.take();  // [{key, down, up}, …] since the last time, in milliseconds
//
// In a password field every character is reported as "•", so that the password stays in the form.
function rlguiKeys(field) {
  const keys = [];
  const held = new Map();

  field.addEventListener("keydown", (event) => {
    const character = [...event.key].length === 1;
    const command = event.ctrlKey !== event.altKey || event.metaKey;
    if (event.repeat || command || !(character || event.key === "Backspace")) return;
    const key = character && field.type === "password" ? "•" : event.key;
    keys.push({ key, down: event.timeStamp, up: null });
    // By the physical key: with Shift let go first, ! comes up as 1.
    held.set(event.code, keys.at(-1));
  });

  field.addEventListener("keyup", (event) => {
    if (held.has(event.code)) held.get(event.code).up = event.timeStamp;
    held.delete(event.code);
  });

  field.addEventListener("blur", () => held.clear());

  return {
    // Enter often comes before the last key is up, so this waits a moment for it.
    async take() {
      for (let waited = 0; held.size && waited < 500; waited += 10) {
        await new Promise((resume) => setTimeout(resume, 10));
      }
      return keys.splice(0);
    },
  };
}
