// Not a module, so that it runs before the first paint.
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";

addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  localStorage.setItem("theme", style.colorScheme);
});
