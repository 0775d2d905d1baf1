// Suggests citations and bodies as one types. Everything else works without scripts.
const box = document.querySelector("input[name=q][type=search]");
const list = document.getElementById("suggestions");
let timer;

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const typed = box.value;
    if (typed.trim().length < 2) return list.replaceChildren();
    const answer = await fetch("/api/suggest?" + new URLSearchParams({ q: typed }));
    if (!answer.ok || box.value !== typed) return;
    // A browser hides options that lack the typed text, so the label repeats it.
    const found = await answer.json();
    list.replaceChildren(...found.map(({ name }) =>
      new Option(name.toLowerCase().includes(typed.toLowerCase()) ? "" : typed, name)));
  }, 150);
});
