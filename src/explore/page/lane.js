/**
 * Runs one job at a time, and then only the newest that has come since. A quick job is let finish, or nothing
 * would be drawn during a drag. A slow one is dropped.
 */
class Lane {
  constructor() {
    /** @type {AbortController | null} */
    this.running = null;
    /** @type {((signal: AbortSignal) => Promise<void>) | null} */
    this.waiting = null;
    this.isSlow = false;
  }

  /** @param {(signal: AbortSignal) => Promise<void>} job */
  add(job) {
    this.waiting = job;
    if (!this.running || this.isSlow) this.next();
  }

  async next() {
    const job = this.waiting;
    if (this.running) this.running.abort();
    const running = (this.running = job && new AbortController());
    this.waiting = null;
    this.isSlow = false;
    if (!job || !running) return;
    const timer = setTimeout(() => (this.waiting ? this.next() : (this.isSlow = true)), 500);
    running.signal.addEventListener("abort", () => clearTimeout(timer));
    await job(running.signal);
    clearTimeout(timer);
    if (this.running !== running) return;
    this.running = null;
    this.next();
  }
}
