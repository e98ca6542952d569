// Gives the browser its turn.

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => {
    if (milliseconds > 0) return void setTimeout(resolve, milliseconds);
    // Even a timer of no length waits 4 ms, and in a hidden tab a whole second.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
