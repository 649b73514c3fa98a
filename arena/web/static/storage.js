// In another site's frame, a browser that blocks third-party cookies refuses storage too. It then lasts as long as the page.
for (const name of ["localStorage", "sessionStorage"]) {
  try {
    window[name].length;
  } catch {
    const value = Object.create({
      getItem: (key) => value[key] ?? null,
      setItem: (key, text) => (value[key] = text),
      removeItem: (key) => delete value[key],
    });
    Object.defineProperty(window, name, { value });
  }
}
