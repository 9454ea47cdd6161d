/** Runs one step of a long test. If the step fails, the error's message begins with the step's name. */
export async function step(name, body) {
  try {
    await body();
  } catch (error) {
    error.message = `In the step "${name}": ${error.message}`;
    throw error;
  }
}
