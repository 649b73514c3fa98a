/** GET, or POST when there is a body. A failure throws the server's own explanation. */
export async function request(path, body) {
  // From the origin, because fetch refuses a path on a page whose address holds a password.
  const address = new URL(path, location.origin);
  const response = await fetch(address, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server is not answering.");
  });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}
